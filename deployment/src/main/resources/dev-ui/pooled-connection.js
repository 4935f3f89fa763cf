import { JsonRpc } from 'jsonrpc';
import { connectionState } from 'connection-state';

const PATIENCE_MILLIS = 4000;

const STOPPED = 'The application is down or reloading. This page goes on when it is back.';
const SILENT = 'The application is not answering.';

/**
 * The page's calls to the application. Quarkus logs an error for a call that finds the application down, so the page
 * calls only while it is getting samples.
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

    #receive(samples) {
        this.#up = samples.length > 0;
        this.#onNotice(this.#up ? undefined : STOPPED);
        clearTimeout(this.#watchdog);
        if (this.#up) {
            this.#watch();
            this.#onRound(samples);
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

    /** Gives the result, or fails with an error whose message is for the user. */
    async call(method, parameters = {}) {
        if (!this.#up || !connectionState.current.isConnected) {
            throw new Error('The application is down or reloading, so nothing was changed.');
        }
        const timeout = new Promise((_, reject) => setTimeout(() => reject({ error: { message: SILENT } }), PATIENCE_MILLIS));
        try {
            return (await Promise.race([this.#rpc[method](parameters), timeout])).result;
        } catch ({ error }) {
            throw new Error(error.message);
        }
    }
}
