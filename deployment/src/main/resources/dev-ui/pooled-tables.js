import { html, nothing } from 'lit';
import { number, shownOf, table, words } from './pooled-format.js';

const NOT_CALLED = { runs: 0, meanWaitMillis: 0, meanRunMillis: 0, maxRunMillis: 0, unsuccessful: {} };

/** The methods that the build found, each with its figures so far. */
export function methodsTable(declared, timings) {
    if (declared.length === 0) {
        return html`<p>No method is annotated with this pool.</p>`;
    }
    const rows = declared.map(({ id, name, durable }) => {
        const figures = timings.find((timing) => timing.id === id) ?? NOT_CALLED;
        const outcomes = Object.entries(figures.unsuccessful).map(([outcome, count]) => `${number(count)} ${words(outcome)}`);
        return [
            html`<span title=${id}>${name}</span>${durable ? ', durable' : nothing}`,
            html`<span class="bad">${outcomes.join(', ')}</span>`,
            number(figures.runs),
            ...[figures.meanWaitMillis, figures.meanRunMillis, figures.maxRunMillis].map((millis) => number(millis, 1)),
        ];
    });
    return table(['Method', 'Did not succeed', '#Runs', '#Mean wait, ms', '#Mean run, ms', '#Longest run, ms'], rows);
}

export function failuresTable(failures) {
    if (failures.length === 0) {
        return html`<p>No task has failed or been refused.</p>`;
    }
    const rows = failures.map((failure) => [
        failure.method,
        words(failure.outcome) + (failure.retried ? ', to be retried' : ''),
        failure.cause,
        number(failure.count),
        new Date(failure.last).toLocaleTimeString(),
        failure.lastMessage,
    ]);
    return table(['Method', 'Outcome', 'Cause', '#Count', 'Last', 'Last message'], rows);
}

export function keysTable({ total, first }) {
    if (total === 0) {
        return html`<p>No key has a task waiting.</p>`;
    }
    const rows = first.map(({ key, waiting }) => [key, number(waiting)]);
    return table([`Key (${shownOf(first.length, total)})`, '#Waiting'], rows);
}

/** The durable tasks by state. `act` is given the name of an action and a task's id. */
export function storedTables(byState, act) {
    const states = Object.entries(byState).filter(([, { total }]) => total > 0);
    if (states.length === 0) {
        return html`<p>No task is stored.</p>`;
    }
    const actions = ({ id, method }) => html`
        <button @click=${() => act('retryStored', id)}>Retry now</button>
        <button @click=${() => confirm(`Delete the stored call ${id} of ${method} for good?`) && act('deleteStored', id)}>Delete</button>
    `;
    return states.map(([state, { total, first }]) => {
        const rows = first.map((task) => [html`${task.method}<br /><small>${task.id}</small>`, number(task.attempts), new Date(task.due).toLocaleString(), task.lastError, state === 'RUNNING' ? nothing : actions(task)]);
        return html`
            <h4>${words(state)}: ${shownOf(first.length, total)}</h4>
            ${table(['Method and id', '#Failed attempts', state === 'FAILED' ? 'Failed' : 'Due', 'Last error', ''], rows)}
        `;
    });
}
