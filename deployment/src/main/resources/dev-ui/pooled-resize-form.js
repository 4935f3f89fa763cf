import { LitElement, html, css } from 'lit';
import '@vaadin/button';
import '@vaadin/integer-field';

const FIELDS = { coreSize: 'Core', maxSize: 'Max', queueCapacity: 'Queue' };

/** Edits `limits`. It calls `resize` with the new ones, which answers with a problem or with nothing. */
class PooledResizeForm extends LitElement {
    static styles = css`
        form {
            display: flex;
            flex-wrap: wrap;
            align-items: baseline;
            gap: 0 var(--lumo-space-s);
        }
        vaadin-integer-field {
            width: 6em;
        }
        p {
            margin: var(--lumo-space-xs) 0;
            font-size: var(--lumo-font-size-s);
            color: var(--lumo-secondary-text-color);
        }
        p[role='alert'] {
            color: var(--lumo-error-text-color);
        }
    `;

    static properties = {
        limits: { attribute: false },
        advised: { attribute: false },
        resize: { attribute: false },
        _edits: { state: true },
        _problem: { state: true },
    };

    render() {
        const shown = { ...this.limits, ...this._edits };
        return html`
            <form @keydown=${(event) => event.key === 'Enter' && event.target.id in FIELDS && this.#apply({ ...this.limits, ...this._edits })}>
                ${Object.entries(FIELDS).map(
                    ([key, label]) => html`
                        <vaadin-integer-field
                            id=${key}
                            label=${label}
                            theme="small"
                            .value=${String(shown[key])}
                            @input=${(event) => (this._edits = { ...this._edits, [key]: event.target.value })}
                        ></vaadin-integer-field>
                    `,
                )}
                <vaadin-button id="resize" theme="primary small" @click=${() => this.#apply(shown)}>Resize</vaadin-button>
                <vaadin-button theme="small" ?disabled=${!this.advised} @click=${() => this.#apply(this.advised)}>Take the advice</vaadin-button>
            </form>
            ${this._problem ? html`<p role="alert">${this._problem}</p>` : html`<p>A resize lasts until the next restart or live reload.</p>`}
        `;
    }

    async #apply(typed) {
        const wrong = Object.keys(FIELDS).find((key) => !/^\d{1,9}$/.test(typed[key]));
        const limits = Object.fromEntries(Object.keys(FIELDS).map((key) => [key, Number(typed[key])]));
        this._problem = wrong ? `${FIELDS[wrong]} must be a whole number from 0, of up to nine digits.` : await this.resize(limits);
        if (!this._problem) {
            this._edits = {};
        }
    }
}

customElements.define('pooled-resize-form', PooledResizeForm);
