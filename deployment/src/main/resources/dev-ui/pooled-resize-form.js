import { LitElement, html, css } from 'lit';
import { live } from 'lit/directives/live.js';
import { styles } from './pooled-styles.js';

const FIELDS = { coreSize: 'Core', maxSize: 'Max', queueCapacity: 'Queue' };

/** Edits `limits`. It calls `resize` with what was typed, which answers with a problem or with nothing. */
class PooledResizeForm extends LitElement {
    static styles = [
        styles,
        css`
            form {
                display: flex;
                flex-wrap: wrap;
                align-items: end;
                gap: var(--lumo-space-s);
            }
            label {
                display: grid;
                font-size: var(--lumo-font-size-s);
            }
            input {
                width: 5em;
            }
            input.edited {
                border-color: var(--lumo-warning-color);
            }
        `,
    ];

    static properties = {
        limits: { attribute: false },
        resize: { attribute: false },
        _edits: { state: true },
        _problem: { state: true },
        _applied: { state: true },
    };

    constructor() {
        super();
        this._edits = {};
    }

    render() {
        return html`
            <form @submit=${this.#apply}>
                ${Object.entries(FIELDS).map(
                    ([key, label]) => html`
                        <label>
                            ${label}
                            <input id=${key} class=${key in this._edits ? 'edited' : ''} .value=${live(this._edits[key] ?? String(this.limits[key]))} @input=${this.#edit} />
                        </label>
                    `,
                )}
                <button id="resize">Resize</button>
            </form>
            ${this.#status()}
        `;
    }

    #inForce() {
        return `core ${this.limits.coreSize}, max ${this.limits.maxSize} and queue ${this.limits.queueCapacity}`;
    }

    #status() {
        const inForce = this.#inForce();
        if (this._problem) {
            return html`<p role="alert">${this._problem} The pool still has ${inForce}.</p>`;
        }
        if (Object.keys(this._edits).length > 0) {
            return html`<p role="status">Not applied yet. The pool has ${inForce}.</p>`;
        }
        return html`<p role="status">${this._applied === inForce ? `Resized to ${inForce}. ` : ''}A resize lasts until the next restart or live reload.</p>`;
    }

    #edit({ target }) {
        this._edits = { ...this._edits, [target.id]: target.value };
        this._problem = undefined;
    }

    async #apply(event) {
        event.preventDefault();
        this._problem = await this.resize(this._edits);
        if (!this._problem) {
            await this.getRootNode().host.updateComplete;
            this._applied = this.#inForce();
            this._edits = {};
        }
    }
}

customElements.define('pooled-resize-form', PooledResizeForm);
