import { QwcHotReloadElement, html, nothing } from 'qwc-hot-reload-element';
import { keyed } from 'lit/directives/keyed.js';
import { Connection } from './pooled-connection.js';
import { number, words } from './pooled-format.js';
import { chartsOf } from './pooled-history.js';
import { Message } from './pooled-message.js';
import { layout, styles } from './pooled-styles.js';
import { failuresTable, keysTable, methodsTable } from './pooled-tables.js';
import { unfinishedTasks } from './pooled-tasks.js';
import './pooled-advice.js';
import './pooled-chart.js';
import './pooled-resize-form.js';
import './pooled-stored.js';

const SELECTED = 'quarkus-pooled.selected';
const SAMPLES = 180;

const unsuccessful = (outcomes) => Object.entries(outcomes).filter(([name, count]) => count > 0 && name !== 'SUCCEEDED' && name !== 'CANCELLED');

const backlogOf = ({ stored }) => (stored?.due > 0 ? `Stored and due: ${number(stored.due)}${stored.lagMillis >= 1000 ? `, the oldest for ${number(stored.lagMillis / 1000)} s` : ''}.` : '');

/** The pools, live. All that comes from the application is bound as text, never as markup. */
class QwcPooledPools extends QwcHotReloadElement {
    static styles = [styles, layout];

    static properties = {
        _notice: { state: true },
        _samples: { state: true },
        _declared: { state: true },
        _selected: { state: true },
        _details: { state: true },
    };

    #connection = new Connection(
        this,
        () => this.#load('overview', {}, (overview) => this.#receive(overview)),
        (notice) => {
            this.#outages += notice && !this._notice ? 1 : 0;
            this._notice = notice;
        },
    );

    #message = new Message(this);

    /** The selected pool's samples, oldest first. */
    #history = [];

    // When either of these changes, what the page has said before may no longer be true.
    #start;
    #outages = 0;
    #view;

    /** The answers that are on their way, so that a slow one is not asked for again each second. */
    #pending = new Set();

    connectedCallback() {
        super.connectedCallback();
        this.#connection.open();
        addEventListener('resize', this.#showSelected);
    }

    disconnectedCallback() {
        removeEventListener('resize', this.#showSelected);
        this.#connection.close();
        super.disconnectedCallback();
    }

    hotReload() {
        this.#connection.open();
    }

    #receive({ start, samples }) {
        if (start !== this.#start) {
            this.#start = start;
            this.#history = [];
            this._declared = undefined;
        }
        this._samples = samples;
        const load = (sample) => sample.submitted + (sample.storedDue ?? 0) + (sample.storedFailed ?? 0);
        const remembered = samples.find(({ pool }) => pool === sessionStorage.getItem(SELECTED));
        if (samples.length > 0) {
            this.#select((remembered ?? samples.reduce((one, other) => (load(other) > load(one) ? other : one))).pool);
        }
    }

    #select(pool) {
        if (pool !== this._selected) {
            sessionStorage.setItem(SELECTED, pool);
            this._selected = pool;
            this._details = undefined;
            this.#history = [];
            this.updateComplete.then(this.#showSelected);
        }
        if (!this._declared) {
            this.#connection.callWhole('declaredMethods').then((methods) => (this._declared = methods), () => {});
        }
        this.#load('details', this.#question(), (details) => this.#show(details));
    }

    /** In a narrow window the list of pools scrolls sideways. */
    #showSelected = () => {
        const tab = this.renderRoot.querySelector('nav [aria-current=true]');
        tab?.parentNode.scrollBy(tab.getBoundingClientRect().left - tab.parentNode.getBoundingClientRect().left, 0);
    };

    #question() {
        return { pool: this._selected, since: this.#history.at(-1)?.time ?? 0 };
    }

    #show(details) {
        if (details.report.name !== this._selected) {
            return;
        }
        const view = `${this._selected} ${this.#start} ${this.#outages}`;
        if (view !== this.#view) {
            this.#view = view;
            this.#message.say();
        }
        const { since } = this.#question();
        this.#history = [...this.#history, ...details.samples.filter(({ time }) => time > since)].slice(-SAMPLES);
        this._details = details;
    }

    /** A call that fails is made again in the next round. */
    async #load(method, parameters, receive) {
        const name = method + parameters.pool;
        if (!this.#pending.has(name)) {
            this.#pending.add(name);
            await this.#connection.call(method, parameters).then(receive, () => {}).finally(() => this.#pending.delete(name));
        }
    }

    #call = (method, parameters, patience) => this.#connection.call(method, { pool: this._selected, ...parameters }, patience);

    /** Changes the selected pool, and shows the result at once. */
    async #change(method, parameters) {
        const answer = await this.#call(method, parameters);
        await this.#connection.call('details', this.#question()).then((details) => this.#show(details), () => {});
        return answer;
    }

    #resize = (changes) => {
        const { coreSize, maxSize, queueCapacity } = { ...this._details.report, ...changes };
        return this.#change('resize', { coreSize: `${coreSize}`, maxSize: `${maxSize}`, queueCapacity: `${queueCapacity}` }).catch((error) => error.message);
    };

    #setPaused(paused) {
        this.#change('setPaused', { paused }).then(() => this.#message.say(), (error) => this.#message.warn(error.message));
    }

    render() {
        return html`
            ${this._notice ? html`<p id="notice" role="alert">${this._notice}</p>` : nothing}
            <div id="page" class=${this._notice ? 'stale' : ''}>
                <nav>${this._samples?.map((sample) => this.#tab(sample))}</nav>
                <main>${this._details ? keyed(this.#view, this.#pool(this._details)) : nothing}</main>
            </div>
        `;
    }

    #tab({ pool, paused, active, maxSize, queued, storedDue = 0, storedFailed = 0, outcomes }) {
        const trouble = unsuccessful(outcomes).map(([name, count]) => `${number(count)} ${words(name)}`);
        return html`
            <button aria-current=${pool === this._selected} @click=${() => this.#select(pool)}>
                ${pool}
                <small>${paused ? 'paused, ' : ''}${number(active)} of ${number(maxSize)} active, ${number(queued + storedDue)} waiting</small>
                <small class="bad">${[...trouble, ...(storedFailed > 0 ? [`${number(storedFailed)} stored as failed`] : [])].join(', ')}</small>
            </button>
        `;
    }

    #pool({ report, policy, virtual, methods, keys, advice, advised }) {
        const declared = (this._declared ?? []).filter(({ pool }) => pool === report.name);
        const totals = Object.entries(report.outcomes).filter(([, count]) => count > 0).map(([name, count]) => `, ${number(count)} ${words(name)}`);
        return html`
            <section class="wide">
                <h3>${report.name}${report.paused ? html`<span class="bad">, paused</span>` : nothing}</h3>
                <button id="pause" @click=${() => this.#setPaused(!report.paused)}>${report.paused ? 'Resume' : 'Pause'}</button>
                <p id="totals">
                    Policy ${policy}, on ${virtual ? 'virtual' : 'platform'} threads. ${number(report.submitted)} submitted${totals}. ${number(report.retries)} retries. ${backlogOf(report)}
                </p>
                ${this.#message.render()}
            </section>
            ${(this.#history.length > 0 ? chartsOf(this.#history) : []).map((chart) => html`<section><h3>${chart.title}</h3><pooled-chart .chart=${chart}></pooled-chart></section>`)}
            <section><h3>Limits</h3><pooled-resize-form .limits=${report} .resize=${this.#resize}></pooled-resize-form></section>
            <section class="wide" id="methods"><h3>Methods</h3>${this._declared ? methodsTable(declared, methods) : nothing}</section>
            ${this.#storedTasks(declared, report.stored)}
            <section class="wide" id="failures"><h3>Recent failures and refusals</h3>${failuresTable(report.failures, report.stored?.states?.FAILED)}</section>
            <section class="wide"><h3>Advice</h3><pooled-advice .advice=${{ text: advice, limits: advised }} .resize=${this.#resize}></pooled-advice></section>
            <section class="wide" id="keys"><h3>Busiest keys</h3>${keysTable(keys)}</section>
            <section class="wide" id="tasks"><h3>Unfinished tasks, oldest first</h3>${unfinishedTasks(report)}</section>
        `;
    }

    /** A pool can have stored tasks of a method that this build lacks. */
    #storedTasks(declared, stored) {
        if (!declared.some(({ durable }) => durable) && !(stored?.methods?.length > 0)) {
            return nothing;
        }
        return html`
            <section class="wide" id="stored">
                <h3>Stored tasks</h3>
                <pooled-stored .call=${this.#call} .round=${this.#history.at(-1)?.time} .problem=${stored?.error}></pooled-stored>
            </section>
        `;
    }
}

customElements.define('qwc-pooled-pools', QwcPooledPools);
