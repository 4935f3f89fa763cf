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
        const outcomes = Object.entries(figures.unsuccessful).filter(([, count]) => count > 0).map(([outcome, count]) => `${number(count)} ${words(outcome)}`);
        return [
            html`<span title=${id}>${name}</span>${durable ? ', durable' : nothing}`,
            html`<span class="bad">${outcomes.join(', ')}</span>`,
            number(figures.runs),
            ...[figures.meanWaitMillis, figures.meanRunMillis, figures.maxRunMillis].map((millis) => number(millis, 1)),
        ];
    });
    return table(['Method', 'Did not succeed', '#Runs', '#Mean wait, ms', '#Mean run, ms', '#Longest run, ms'], rows);
}

export function failuresTable(failures, storedFailed) {
    if (failures.length === 0) {
        return storedFailed > 0 ? html`<p>None since the last start. The stored tasks that failed before it are listed above.</p>` : html`<p>No task has failed or been refused.</p>`;
    }
    const rows = failures.map((failure) => [
        failure.method,
        words(failure.outcome) + (failure.retried ? ', to be retried' : ''),
        number(failure.count),
        new Date(failure.last).toLocaleTimeString(),
        failure.details ? html`<pre>${failure.details}</pre>` : `${failure.cause}: ${failure.lastMessage}`,
    ]);
    return table(['Method', 'Outcome', '#Count', 'Last', 'Cause'], rows);
}

export function keysTable({ total, first }) {
    if (total === 0) {
        return html`<p>No key has a task waiting.</p>`;
    }
    const rows = first.map(({ key, waiting }) => [key, number(waiting)]);
    return table([`Key (${shownOf(first.length, total)})`, '#Waiting'], rows);
}
