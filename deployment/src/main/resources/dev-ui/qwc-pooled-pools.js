import { QwcHotReloadElement, html, nothing } from 'qwc-hot-reload-element';
import { keyed } from 'lit/directives/keyed.js';
import { Connection } from './pooled-connection.js';
import { number, words } from './pooled-format.js';
import { chartsOf } from './pooled-history.js';
import { layout, styles } from './pooled-styles.js';
import { failuresTable, keysTable, methodsTable, storedTables } from './pooled-tables.js';
import { unfinishedTasks } from './pooled-tasks.js';
import './pooled-advice.js';
import './pooled-chart.js';
import './pooled-resize-form.js';

const SELECTED = 'quarkus-pooled.selected';

const unsuccessful = (outcomes) => Object.entries(outcomes).filter(([name, count]) => count > 0 && name !== 'SUCCEEDED' && name !== 'CANCELLED');

/** The pools, live. All that comes from the application is bound as text, never as markup. */
class QwcPooledPools extends QwcHotReloadElement {
    static styles = [styles, layout];

    static properties = {
        _notice: { state: true },
        _samples: { state: true },
        _declared: { state: true },
        _selected: { state: true },
        _details: { state: true },
        _stored: { state: true },
        _problem: { state: true },
    };

    #connection = new Connection(
        this,
        (samples) => this.#receive(samples),
        (notice) => (this._notice = notice),
    );

    /** The answers that are on their way, so that a slow one is not asked for again each second. */
    #pending = new Set();

    connectedCallback() {
        super.connectedCallback();
        this.#connection.open();
    }

    disconnectedCallback() {
        this.#connection.close();
        super.disconnectedCallback();
    }

    hotReload() {
        this._declared = undefined;
        this.#connection.open();
    }

    #receive(samples) {
        this._samples = samples;
        const busiest = samples.reduce((one, other) => (other.stats.submitted > one.stats.submitted ? other : one));
        const remembered = samples.find(({ pool }) => pool === sessionStorage.getItem(SELECTED));
        this.#select((remembered ?? busiest).pool);
    }

    #select(pool) {
        if (pool !== this._selected) {
            sessionStorage.setItem(SELECTED, pool);
            this._selected = pool;
            this._details = this._stored = this._problem = undefined;
        }
        if (!this._declared) {
            this.#load('_declared', 'declaredMethods');
        }
        this.#load('_details', 'details', { pool });
        this.#load('_stored', 'storedTasks', { pool });
    }

    async #load(property, method, parameters) {
        const pool = this._selected;
        if (this.#pending.has(method + pool)) {
            return;
        }
        this.#pending.add(method + pool);
        const answer = await this.#connection.call(method, parameters).catch((error) => (method === 'storedTasks' ? error : this[property]));
        this.#pending.delete(method + pool);
        if (pool === this._selected) {
            this[property] = answer;
        }
    }

    /** Changes the selected pool, and gives what went wrong, if anything. */
    async #act(method, parameters) {
        const pool = this._selected;
        try {
            const problem = await this.#connection.call(method, { pool, ...parameters });
            const details = await this.#connection.call('details', { pool }).catch(() => this._details);
            this._details = pool === this._selected ? details : this._details;
            return problem;
        } catch (error) {
            return error.message;
        }
    }

    #resize = (changes) => {
        const sizes = { ...this._details.report, ...changes };
        return this.#act('resize', { coreSize: `${sizes.coreSize}`, maxSize: `${sizes.maxSize}`, queueCapacity: `${sizes.queueCapacity}` });
    };

    #press = async (method, parameters) => {
        this._problem = await this.#act(method, parameters);
    };

    render() {
        const notice = this._notice || this._problem;
        return html`
            ${notice ? html`<p id="notice" role="alert">${notice}</p>` : nothing}
            <div id="page" class=${this._notice ? 'stale' : ''}>
                <nav>${this._samples?.map((sample) => this.#tab(sample))}</nav>
                <main>${this._details ? keyed(this._selected, this.#pool(this._details)) : nothing}</main>
            </div>
        `;
    }

    #tab({ pool, stats, outcomes }) {
        return html`
            <button aria-current=${pool === this._selected} @click=${() => this.#select(pool)}>
                ${pool}
                <small>${stats.paused ? 'paused, ' : ''}${stats.active} of ${stats.limits.maxSize} active, ${stats.queued} queued</small>
                <small class="bad">${unsuccessful(outcomes).map(([name, count]) => `${number(count)} ${words(name)}`).join(', ')}</small>
            </button>
        `;
    }

    #pool({ report, policy, virtual, history, methods, keys, advice, advised }) {
        const declared = (this._declared ?? []).filter(({ pool }) => pool === report.name);
        const totals = Object.entries(report.outcomes).filter(([, count]) => count > 0).map(([name, count]) => `, ${number(count)} ${words(name)}`);
        return html`
            <section class="wide">
                <h3>${report.name}</h3>
                <p id="totals">
                    Policy ${policy}, on ${virtual ? 'virtual' : 'platform'} threads. ${number(report.submitted)} submitted${totals}. ${number(report.retries)} retries.
                </p>
                <button id="pause" @click=${() => this.#press('setPaused', { paused: !report.paused })}>${report.paused ? 'Resume' : 'Pause'}</button>
            </section>
            ${chartsOf(history).map((chart) => html`<section><h3>${chart.title}</h3><pooled-chart .chart=${chart}></pooled-chart></section>`)}
            <section><h3>Limits</h3><pooled-resize-form .limits=${report} .resize=${this.#resize}></pooled-resize-form></section>
            <section class="wide" id="methods"><h3>Methods</h3>${this._declared ? methodsTable(declared, methods) : nothing}</section>
            <section class="wide" id="failures"><h3>Recent failures and refusals</h3>${failuresTable(report.failures)}</section>
            <section class="wide"><h3>Advice</h3><pooled-advice .advice=${{ text: advice, limits: advised }} .resize=${this.#resize}></pooled-advice></section>
            ${this.#storedTasks(declared)}
            <section class="wide" id="keys"><h3>Busiest keys</h3>${keysTable(keys)}</section>
            <section class="wide" id="tasks"><h3>Unfinished tasks, oldest first</h3>${unfinishedTasks(report)}</section>
        `;
    }

    /** A pool can have stored tasks of a method that this build lacks. */
    #storedTasks(declared) {
        const stored = this._stored;
        if (!stored || !(declared.some(({ durable }) => durable) || Object.values(stored).some(({ total }) => total > 0))) {
            return nothing;
        }
        const content = stored instanceof Error ? html`<p role="alert">${stored.message}</p>` : storedTables(stored, (method, id) => this.#press(method, { id }));
        return html`<section class="wide" id="stored"><h3>Stored tasks</h3>${content}</section>`;
    }
}

customElements.define('qwc-pooled-pools', QwcPooledPools);
