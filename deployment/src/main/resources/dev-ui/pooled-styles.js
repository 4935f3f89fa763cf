import { css } from 'lit';

export const styles = css`
    :host {
        display: grid;
        grid-template-columns: 215px minmax(0, 1fr);
        align-items: start;
        gap: var(--lumo-space-m);
        padding: 0 var(--lumo-space-m) var(--lumo-space-m);
    }
    nav button {
        all: unset;
        box-sizing: border-box;
        display: block;
        width: 100%;
        padding: var(--lumo-space-s) var(--lumo-space-m);
        border-radius: var(--lumo-border-radius-m);
        overflow-wrap: anywhere;
        cursor: pointer;
    }
    nav button:hover,
    nav button:focus-visible {
        background: var(--lumo-contrast-5pct);
    }
    nav button[aria-current='true'] {
        background: var(--lumo-primary-color-10pct);
        color: var(--lumo-primary-text-color);
    }
    nav small {
        display: block;
        color: var(--lumo-secondary-text-color);
    }
    main {
        display: grid;
        grid-template-columns: repeat(auto-fill, minmax(300px, 1fr));
        grid-auto-flow: dense;
        gap: var(--lumo-space-m);
    }
    section {
        min-width: 0;
        padding: var(--lumo-space-s) var(--lumo-space-m);
        border: 1px solid var(--lumo-contrast-10pct);
        border-radius: var(--lumo-border-radius-l);
    }
    section.wide {
        grid-column: 1 / -1;
    }
    h3 {
        margin: var(--lumo-space-xs) 0;
        font-size: var(--lumo-font-size-s);
    }
    table {
        width: 100%;
        border-collapse: collapse;
    }
    table,
    details,
    p {
        font-size: var(--lumo-font-size-s);
    }
    th,
    td {
        padding: var(--lumo-space-xs) 0;
        text-align: right;
        font-variant-numeric: tabular-nums;
    }
    th,
    p,
    summary span {
        font-weight: normal;
        color: var(--lumo-secondary-text-color);
    }
    td {
        border-top: 1px solid var(--lumo-contrast-10pct);
    }
    :is(th, td):first-child {
        text-align: left;
    }
    summary {
        cursor: pointer;
    }
    pre {
        margin: var(--lumo-space-xs) 0;
        font-size: var(--lumo-font-size-xs);
        white-space: pre-wrap;
        overflow-wrap: anywhere;
    }
`;
