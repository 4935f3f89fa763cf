import { html } from 'lit';
import { repeat } from 'lit/directives/repeat.js';
import { number, shownOf, words } from './pooled-format.js';

/** The oldest unfinished tasks in each state. One that is on a thread opens to show its stack. */
export function unfinishedTasks({ unfinished, tasks }) {
    const states = Object.entries(unfinished).filter(([, total]) => total > 0);
    if (states.length === 0) {
        return html`<p>No task is running or waiting.</p>`;
    }
    return states.map(([state, total]) => {
        const listed = tasks.filter((task) => task.state === state);
        return html`
            <h4>${words(state)}: ${shownOf(listed.length, total)}</h4>
            ${repeat(listed, (task, index) => (task.thread ? task.thread + task.method : index), entry)}
        `;
    });
}

function entry(task) {
    const facts = [
        `for ${number(task.ageMillis / 1000, 1)} s${task.thread ? ` on ${task.thread}` : ''}`,
        ...(task.attempt > 1 ? [`attempt ${task.attempt}`] : []),
        ...Object.entries(task.mdc).map(([key, value]) => `${key}=${value}`),
    ];
    const line = html`${task.method} <span>${facts.join(', ')}</span>`;
    return task.stack ? html`<details><summary>${line}</summary><pre>${task.stack.join('\n')}</pre></details>` : html`<div class="task">${line}</div>`;
}
