import { LitElement, html, css } from 'lit';
import { findings } from 'build-time-data';
import '@vaadin/grid';
import { columnBodyRenderer } from '@vaadin/grid/lit.js';

/** The places where the application makes threads outside a pool. */
class QwcPooledAudit extends LitElement {
    static styles = css`
        :host {
            display: block;
            padding: 0 var(--lumo-space-m);
        }
        code {
            color: var(--lumo-primary-text-color);
        }
    `;

    render() {
        if (findings.length === 0) {
            return html`<p>The audit reported no code that makes threads outside a pool.</p>`;
        }
        return html`
            <p>These threads are neither bounded, metered nor drained. To keep one, list it in <code>quarkus.pooled.audit-ignore</code>.</p>
            <vaadin-grid .items=${findings} theme="no-border row-stripes wrap-cell-content" all-rows-visible>
                <vaadin-grid-column header="Source" auto-width ${columnBodyRenderer((found) => html`${found.file}:${found.line}`, [])}></vaadin-grid-column>
                <vaadin-grid-column header="In" path="place" auto-width></vaadin-grid-column>
                <vaadin-grid-column header="Found" auto-width ${columnBodyRenderer((found) => html`<code>${found.construct}</code>`, [])}></vaadin-grid-column>
                <vaadin-grid-column header="Use instead" path="replacement" auto-width></vaadin-grid-column>
            </vaadin-grid>
        `;
    }
}

customElements.define('qwc-pooled-audit', QwcPooledAudit);
