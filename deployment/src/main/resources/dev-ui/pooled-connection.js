import { JsonRpc } from 'jsonrpc';
import { connectionState } from 'connection-state';

const PATIENCE_MILLIS = 4000;

const STOPPED = 'The application is down or reloading. This page goes on when it is back.';
const SILENT = 'The application is not answering.';

/**
 * The page's calls to the application. Quarkus logs an error for a call that finds the application down, so the page
 * calls only while it hears from the application each second.
 */
export class Connection {
    #rpc;
    #onRound;
    #onNotice;
    #subscription;
    #watchdog;
    #up = false;

    constructor(page, onRound, onNotice) {
        this.#rpc = new JsonRpc(page, false);
        this.#onRound = onRound;
        this.#onNotice = onNotice;
    }

    open() {
        this.close();
        this.#subscription = this.#rpc.rounds().onNext(({ result }) => this.#receive(result));
        this.#watch();
    }

    /** Quarkus ends the subscription when its next sample finds no listener. */
    close() {
        this.#up = false;
        clearTimeout(this.#watchdog);
        JsonRpc.observerQueue.delete(this.#subscription?.id);
    }

    #receive(up) {
        this.#up = up;
        this.#onNotice(this.#up ? undefined : STOPPED);
        clearTimeout(this.#watchdog);
        if (this.#up) {
            this.#watch();
            this.#onRound();
        }
    }

    /** Another tab's subscription can take the place of this one, so the first silence is a reason to subscribe again. */
    #watch() {
        clearTimeout(this.#watchdog);
        this.#watchdog = setTimeout(() => {
            const wasUp = this.#up && connectionState.current.isConnected;
            this.#up = false;
            this.#onNotice(wasUp ? SILENT : STOPPED);
            if (wasUp) {
                this.open();
            }
        }, PATIENCE_MILLIS);
    }

    /** Calls a method whose answer comes in pieces. It fails with an error whose message is for the user. */
    async call(method, parameters, patience) {
        let piece = await this.callWhole(method, parameters, patience);
        let text = piece.text;
        while (piece.more) {
            piece = await this.callWhole('more', { token: piece.more });
            text += piece.text;
        }
        return JSON.parse(text);
    }

    async callWhole(method, parameters = {}, patience = PATIENCE_MILLIS) {
        if (!this.#up || !connectionState.current.isConnected) {
            throw new Error('The application is down or reloading, so nothing was changed.');
        }
        const timeout = new Promise((_, reject) => setTimeout(() => reject({ error: { message: SILENT } }), patience));
        try {
            return (await Promise.race([this.#rpc[method](parameters), timeout])).result;
        } catch ({ error }) {
            throw new Error(error.message.replace(/^Method \[.*?\] failed: /, ''));
        }
    }
}
