import { html } from 'lit';

const SHOWN_MILLIS = 8000;

/** What became of an element's last action. It goes at the next one, or when it has had time to be read. */
export class Message {
    #host;
    #text;
    #role = 'status';
    #timer;

    constructor(host) {
        this.#host = host;
    }

    say(text, role = 'status') {
        this.#text = text;
        this.#role = role;
        this.#host.requestUpdate();
        clearTimeout(this.#timer);
        this.#timer = text && setTimeout(() => this.say(), SHOWN_MILLIS);
    }

    warn(text) {
        this.say(text, 'alert');
    }

    /** It keeps its line when it is empty, so that nothing moves when it comes or goes. */
    render() {
        return html`<p class="message" role=${this.#role}>${this.#text}</p>`;
    }
}
