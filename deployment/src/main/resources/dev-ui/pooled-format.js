import { html, nothing } from 'lit';

export const number = (value, digits = 0) => value.toLocaleString(undefined, { minimumFractionDigits: digits, maximumFractionDigits: digits });

/** An enum constant, such as `TIMED_OUT`, in words. */
export const words = (constant) => constant.toLowerCase().replaceAll('_', ' ');

/** Says how much of a list is shown, if that is not all of it. */
export const shownOf = (shown, total) => (shown < total ? `${number(shown)} of ${number(total)}` : number(total));

/** Cells are bound as text, never as markup. A heading that starts with `#` is that of a column of numbers. */
export function table(headings, rows) {
    const kind = (column) => (headings[column].startsWith('#') ? 'number' : nothing);
    return html`
        <div class="scrolling">
            <table>
                <tr>${headings.map((heading, column) => html`<th class=${kind(column)}>${heading.replace('#', '')}</th>`)}</tr>
                ${rows.map((row) => html`<tr>${row.map((cell, column) => html`<td class=${kind(column)}>${cell}</td>`)}</tr>`)}
            </table>
        </div>
    `;
}
