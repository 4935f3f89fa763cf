import { LitElement, html, css, nothing } from 'lit';
import { repeat } from 'lit/directives/repeat.js';
import { number, shownOf, words } from './pooled-format.js';
import { Message } from './pooled-message.js';
import { styles } from './pooled-styles.js';

const STATES = ['FAILED', 'WAITING', 'RUNNING'];
const PAGE = 20;

/** After an action the rows stay where they are for this long, so that a second click does not hit another task. */
const HOLD_MILLIS = 4000;

/** The database gives a statement up before this. */
const PATIENCE_MILLIS = 60000;

/** A pool's stored tasks. `call` asks the application about that pool, and each new `round` has the list read again. */
class PooledStored extends LitElement {
    static styles = [
        styles,
        css`
            .line {
                display: flex;
                flex-wrap: wrap;
                align-items: center;
                gap: var(--lumo-space-s);
                margin: var(--lumo-space-xs) 0;
            }
            .line > :first-child {
                flex: 1 1 12em;
            }
            article {
                border-top: 1px solid var(--lumo-contrast-10pct);
                font-size: var(--lumo-font-size-s);
            }
            dl {
                display: grid;
                grid-template-columns: max-content minmax(0, 1fr);
                gap: 0 var(--lumo-space-s);
                margin: 0 0 var(--lumo-space-xs);
            }
            dt,
            small {
                color: var(--lumo-secondary-text-color);
            }
            dd {
                max-height: 6lh;
                margin: 0;
                overflow-y: auto;
                white-space: pre-wrap;
            }
        `,
    ];

    static properties = { call: { attribute: false }, round: {}, problem: {}, _lists: { state: true }, _failure: { state: true } };

    #message = new Message(this);
    #filter = '';
    #rows = PAGE;
    #loading = false;
    #heldUntil = 0;

    /** The tasks that have been acted on since the lists were read. */
    #handled = new Set();

    updated(changed) {
        if (changed.has('round')) {
            this.#load();
        }
    }

    async #load() {
        if (this.#loading || Date.now() < this.#heldUntil) {
            return;
        }
        const [filter, rows] = [this.#filter, this.#rows];
        this.#loading = true;
        try {
            const lists = await this.call('storedTasks', { filter, rows }, PATIENCE_MILLIS);
            if (Date.now() >= this.#heldUntil) {
                this.#handled.clear();
                this._lists = { ...lists, filter };
            }
            this._failure = undefined;
        } catch (error) {
            this._failure = error.message;
        }
        this.#loading = false;
        if (filter !== this.#filter || rows !== this.#rows) {
            this.#load();
        }
    }

    #ask(filter, rows) {
        [this.#filter, this.#rows, this.#heldUntil] = [filter, rows, 0];
        this.#load();
    }

    async #act(tasks, question, method, parameters, describe) {
        if (question && !confirm(question)) {
            return;
        }
        this.#heldUntil = Infinity;
        tasks.forEach(({ id }) => this.#handled.add(id));
        this.#message.say('Waiting for the database…');
        try {
            this.#message.say(describe(await this.call(method, parameters, PATIENCE_MILLIS)));
        } catch (error) {
            tasks.forEach(({ id }) => this.#handled.delete(id));
            this.#message.warn(error.message);
        }
        this.#heldUntil = Date.now() + HOLD_MILLIS;
    }

    #change(task, remove) {
        const early = task.due > Date.now() && `This call of ${task.method} is not due until ${new Date(task.due).toLocaleString()}. Run it now?`;
        const question = remove ? `Delete this call of ${task.method} for good?\n\n${task.arguments}` : early;
        const done = remove ? 'The task has been deleted.' : 'The task is due now.';
        this.#act([task], question, 'changeStored', { id: task.id, delete: remove }, (changed) => (changed ? done : 'The task is running or gone.'));
    }

    #changeAll(state, remove) {
        const { filter, [state]: list } = this._lists;
        const which = `all ${number(list.total)} ${words(state)} tasks${filter ? ` that contain "${filter}"` : ''}`;
        const question = remove ? `Delete ${which} for good?` : `Run ${which} now${state === 'WAITING' ? ', also those that are not due yet' : ''}?`;
        this.#act(list.first, question, 'changeAllStored', { state, filter, delete: remove }, (count) => `${remove ? 'Deleted' : 'Due now'}: ${number(count)}.`);
    }

    render() {
        const problem = this.problem || this._failure;
        const states = STATES.filter((state) => this._lists?.[state].total > 0 || this._lists?.[state].unsearched > 0);
        return html`
            <div class="line">
                <input id="filter" type="search" aria-label="Filter" placeholder="Filter by method, argument, MDC or error" @input=${({ target }) => this.#ask(target.value.trim(), PAGE)} />
            </div>
            ${problem ? html`<p class="message" role="alert">${problem}</p>` : this.#message.render()}
            <div class=${problem ? 'stale' : ''}>
                ${this._lists && states.length === 0 ? html`<p>${this._lists.filter ? 'No stored task contains that.' : 'No task is stored.'}</p>` : nothing}
                ${states.map((state) => this.#list(state, this._lists[state]))}
            </div>
        `;
    }

    #list(state, { total, unsearched, first }) {
        const verb = { FAILED: 'Retry', WAITING: 'Run' }[state];
        const buttons = (tasks, what, change) => {
            const handled = tasks.every(({ id }) => this.#handled.has(id));
            return verb ? html`<button ?disabled=${handled} @click=${() => change(false)}>${verb} ${what || 'now'}</button><button ?disabled=${handled} @click=${() => change(true)}>Delete ${what}</button>` : nothing;
        };
        const entry = (task) => html`
            <article class=${this.#handled.has(task.id) ? 'stale' : ''}>
                <div class="line"><span>${task.method} <small>${task.id}</small></span>${buttons([task], '', (remove) => this.#change(task, remove))}</div>
                ${facts(task, state)}
            </article>
        `;
        return html`
            <div class="line">
                <h4>${words(state)}: ${shownOf(first.length, total)}${unsearched > 0 ? `. The last ${number(unsearched)} were not searched` : ''}</h4>
                ${buttons(first, `all ${number(total)}`, (remove) => this.#changeAll(state, remove))}
            </div>
            ${repeat(first, ({ id }) => id, entry)}
            ${first.length < total ? html`<button @click=${() => this.#ask(this.#filter, this.#rows + PAGE)}>Show more</button>` : nothing}
        `;
    }
}

function facts(task, state) {
    const attempts = task.attempts > 0 ? `, after ${number(task.attempts)} failed ${task.attempts === 1 ? 'attempt' : 'attempts'}` : '';
    const all = {
        Key: task.key,
        Arguments: task.arguments === '{}' ? '' : task.arguments,
        MDC: task.mdc,
        [state === 'FAILED' ? 'Failed' : 'Due']: new Date(task.due).toLocaleString() + attempts,
        Error: task.lastError,
    };
    return html`<dl>${Object.entries(all).map(([name, text]) => (text ? html`<dt>${name}</dt><dd>${text}</dd>` : nothing))}</dl>`;
}

customElements.define('pooled-stored', PooledStored);
