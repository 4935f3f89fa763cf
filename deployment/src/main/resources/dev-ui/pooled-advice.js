import { LitElement, html } from 'lit';
import { Message } from './pooled-message.js';
import { styles } from './pooled-styles.js';

const HOLD_MILLIS = 15000;

/** Shows `advice`, which has a `text` and perhaps `limits`, and holds it still so that it can be read and selected. */
class PooledAdvice extends LitElement {
    static styles = styles;

    static properties = { advice: { attribute: false }, resize: { attribute: false } };

    #answer = new Message(this);
    #shown;
    #shownAt = 0;

    willUpdate() {
        const selected = (this.shadowRoot.getSelection?.() ?? document.getSelection()).toString() !== '';
        const due = !this.#shown?.limits || (Date.now() - this.#shownAt > HOLD_MILLIS && !this.matches(':hover'));
        if (this.advice.text !== this.#shown?.text && (!this.#shown || (due && !selected))) {
            this.#shown = this.advice;
            this.#shownAt = Date.now();
        }
    }

    render() {
        return html`
            <pre id="advice">${this.#shown.text}</pre>
            <button id="copy" @click=${this.#copy}>Copy</button>
            <button id="take" ?disabled=${!this.#shown.limits} @click=${this.#take}>Take the advice</button>
            ${this.#answer.render()}
        `;
    }

    async #copy() {
        try {
            await navigator.clipboard.writeText(this.#shown.text);
            this.#answer.say('Copied.');
        } catch {
            this.#answer.warn('The browser does not let this page copy. Select the text instead.');
        }
    }

    async #take() {
        const { coreSize, maxSize } = this.#shown.limits;
        const problem = await this.resize({ coreSize, maxSize });
        if (problem) {
            this.#answer.warn(problem);
        } else {
            this.#answer.say(`Resized to core ${coreSize} and max ${maxSize}.`);
        }
    }
}

customElements.define('pooled-advice', PooledAdvice);
