import { QwcHotReloadElement, html, css } from 'qwc-hot-reload-element';
import { JsonRpc } from 'jsonrpc';
import { table } from './pooled-format.js';
import { styles } from './pooled-styles.js';

/** The places where the application makes threads outside a pool. */
class QwcPooledAudit extends QwcHotReloadElement {
    static styles = [
        styles,
        css`
            :host {
                padding: 0 var(--lumo-space-m);
            }
        `,
    ];

    static properties = { _audit: { state: true } };

    #rpc = new JsonRpc(this);

    connectedCallback() {
        super.connectedCallback();
        this.hotReload();
    }

    async hotReload() {
        this._audit = await this.#rpc.audit().then(({ result }) => result, () => undefined);
    }

    render() {
        if (!this._audit) {
            return html`<p role="status">The findings come from the build. If that is broken, this page goes on when it works again.</p>`;
        }
        if (!this._audit.on) {
            return html`<p>The audit is off. To switch it on, remove <code>quarkus.pooled.audit</code> or set it to <code>warn</code>.</p>`;
        }
        if (this._audit.findings.length === 0) {
            return html`<p>The audit found no code that makes threads outside a pool.</p>`;
        }
        const rows = this._audit.findings.map((found) => [`${found.file}:${found.line}`, found.place, html`<code>${found.construct}</code>`, found.replacement]);
        return html`
            <p>These threads are neither bounded, metered nor drained. To keep one, list it in <code>quarkus.pooled.audit-ignore</code>.</p>
            ${table(['Source', 'In', 'Found', 'Use instead'], rows)}
        `;
    }
}

customElements.define('qwc-pooled-audit', QwcPooledAudit);
