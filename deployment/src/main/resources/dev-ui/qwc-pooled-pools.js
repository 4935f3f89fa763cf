import { LitElement, html, nothing } from 'lit';
import { keyed } from 'lit/directives/keyed.js';
import { repeat } from 'lit/directives/repeat.js';
import { JsonRpc } from 'jsonrpc';
import { History } from './pooled-history.js';
import { styles } from './pooled-styles.js';
import './pooled-chart.js';
import './pooled-resize-form.js';

const REFRESH_MILLIS = 1000;

const number = (value, digits = 0) => value.toLocaleString(undefined, { minimumFractionDigits: digits, maximumFractionDigits: digits });

/** The pools, live. Names and stacks are bound as text, never as markup. */
class QwcPooledPools extends LitElement {
    static styles = styles;

    static properties = { _pools: { state: true }, _selected: { state: true }, _details: { state: true } };

    #rpc = new JsonRpc(this);
    #histories = new Map();
    #timer;

    connectedCallback() {
        super.connectedCallback();
        this.#timer = setInterval(() => this.#refresh(), REFRESH_MILLIS);
        this.#refresh();
    }

    disconnectedCallback() {
        clearInterval(this.#timer);
        super.disconnectedCallback();
    }

    async #refresh() {
        const pools = (await this.#rpc.figures()).result;
        for (const pool of pools) {
            this.#histories.set(pool.name, this.#histories.get(pool.name) ?? new History());
            this.#histories.get(pool.name).add(pool);
        }
        this._pools = pools;
        const busiest = pools.reduce((one, other) => (other.stats.submitted > one.stats.submitted ? other : one));
        await this.#select(pools.some((pool) => pool.name === this._selected) ? this._selected : busiest.name);
    }

    async #select(pool) {
        if (pool !== this._selected) {
            this._selected = pool;
            this._details = undefined;
        }
        const details = (await this.#rpc.details({ pool })).result;
        if (pool === this._selected) {
            this._details = details;
        }
    }

    #resize = async (limits) => {
        const problem = (await this.#rpc.resize({ pool: this._selected, ...limits })).result;
        this._pools = (await this.#rpc.figures()).result;
        return problem;
    };

    render() {
        const selected = this._pools?.find((pool) => pool.name === this._selected);
        if (!selected) {
            return nothing;
        }
        return html`
            <nav>${this._pools.map((pool) => this.#tab(pool))}</nav>
            <main>${keyed(selected.name, this.#pool(selected))}</main>
        `;
    }

    #tab({ name, stats }) {
        return html`
            <button aria-current=${name === this._selected} @click=${() => this.#select(name)}>
                ${name}
                <small>${stats.active} of ${stats.limits.maxSize} active, ${stats.queued} queued</small>
            </button>
        `;
    }

    #pool({ name, stats }) {
        return html`
            ${Object.entries(this.#histories.get(name).charts()).map(
                ([title, series]) => html`<section><h3>${title}</h3><pooled-chart .series=${series}></pooled-chart></section>`,
            )}
            <section>
                <h3>Limits</h3>
                <pooled-resize-form .limits=${stats.limits} .advised=${this._details?.advised} .resize=${this.#resize}></pooled-resize-form>
            </section>
            <section class="wide"><h3>Advice</h3><pre>${this._details?.advice}</pre></section>
            <section class="wide"><h3>Methods</h3>${this.#methods(this._details?.methods ?? [])}</section>
            <section class="wide"><h3>Running longest</h3>${this.#running(this._details?.running ?? [])}</section>
        `;
    }

    #methods(methods) {
        if (methods.length === 0) {
            return html`<p>No @Pooled method has been called on this pool yet.</p>`;
        }
        return html`
            <table>
                <tr><th>Method</th><th>Calls</th><th>Mean wait, ms</th><th>Mean run, ms</th><th>Longest run, ms</th></tr>
                ${methods.map(
                    (method) => html`
                        <tr>
                            <td>${method.name}</td>
                            <td>${number(method.calls)}</td>
                            <td>${number(method.meanWaitMillis, 1)}</td>
                            <td>${number(method.meanRunMillis, 1)}</td>
                            <td>${number(method.maxRunMillis, 1)}</td>
                        </tr>
                    `,
                )}
            </table>
        `;
    }

    #running(tasks) {
        if (tasks.length === 0) {
            return html`<p>Nothing is running.</p>`;
        }
        return repeat(
            tasks,
            (task) => task.thread + task.name,
            (task) => html`
                <details>
                    <summary>${task.name} <span>for ${number(task.ageMillis / 1000, 1)} s on ${task.thread}</span></summary>
                    <pre>${task.stack}</pre>
                </details>
            `,
        );
    }
}

customElements.define('qwc-pooled-pools', QwcPooledPools);
