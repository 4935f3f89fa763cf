import { css } from 'lit';

/** For text, tables and buttons, in every element of the pages. */
export const styles = css`
    :host {
        display: block;
        overflow-wrap: anywhere;
    }
    h3,
    h4 {
        margin: var(--lumo-space-xs) 0;
        font-size: var(--lumo-font-size-s);
    }
    h4::first-letter {
        text-transform: uppercase;
    }
    p {
        margin: var(--lumo-space-xs) 0;
    }
    table,
    details,
    .task,
    p {
        font-size: var(--lumo-font-size-s);
    }
    th,
    h4,
    p,
    :is(summary, .task) span {
        font-weight: normal;
        color: var(--lumo-secondary-text-color);
    }
    .bad,
    [role='alert'] {
        color: var(--lumo-error-text-color);
    }
    code {
        color: var(--lumo-primary-text-color);
    }
    .scrolling {
        overflow-x: auto;
    }
    table {
        width: 100%;
        border-collapse: collapse;
        overflow-wrap: break-word;
    }
    td pre {
        min-width: 16em;
        margin: 0;
        overflow-wrap: anywhere;
    }
    th,
    td {
        padding: var(--lumo-space-xs) var(--lumo-space-m) var(--lumo-space-xs) 0;
        text-align: left;
        vertical-align: top;
    }
    td {
        max-width: 40em;
        border-top: 1px solid var(--lumo-contrast-10pct);
    }
    .number {
        text-align: right;
        font-variant-numeric: tabular-nums;
    }
    summary {
        cursor: pointer;
    }
    pre {
        margin: var(--lumo-space-xs) 0;
        font-size: var(--lumo-font-size-xs);
        white-space: pre-wrap;
    }
    button {
        padding: var(--lumo-space-xs) var(--lumo-space-s);
        border: none;
        border-radius: var(--lumo-border-radius-m);
        background: var(--lumo-contrast-10pct);
        color: var(--lumo-primary-text-color);
        font: inherit;
        font-size: var(--lumo-font-size-s);
        cursor: pointer;
    }
    input {
        padding: var(--lumo-space-xs);
        border: 1px solid var(--lumo-contrast-20pct);
        border-radius: var(--lumo-border-radius-m);
        background: none;
        color: inherit;
        font: inherit;
    }
    .message {
        min-height: 1lh;
    }
    .stale {
        opacity: 0.4;
    }
    button:disabled {
        color: var(--lumo-disabled-text-color);
        cursor: default;
    }
`;

/** For the page of the pools. In a narrow window their list is one row above the charts. */
export const layout = css`
    :host {
        container-type: inline-size;
        padding: 0 var(--lumo-space-m) var(--lumo-space-m);
    }
    #notice {
        position: sticky;
        top: 0;
        z-index: 1;
        padding: var(--lumo-space-s) var(--lumo-space-m);
        border: 1px solid;
        border-radius: var(--lumo-border-radius-m);
        background: var(--lumo-base-color);
    }
    #page {
        display: grid;
        grid-template-columns: 215px minmax(0, 1fr);
        align-items: start;
        gap: var(--lumo-space-m);
    }
    nav button {
        display: block;
        width: 100%;
        padding: var(--lumo-space-s) var(--lumo-space-m);
        background: none;
        color: inherit;
        font-size: inherit;
        text-align: left;
    }
    nav button:hover {
        background: var(--lumo-contrast-5pct);
    }
    nav button[aria-current='true'] {
        background: var(--lumo-primary-color-10pct);
        color: var(--lumo-primary-text-color);
    }
    nav small {
        display: block;
    }
    nav small:not(.bad) {
        color: var(--lumo-secondary-text-color);
    }
    @container (width < 700px) {
        #page {
            grid-template-columns: minmax(0, 1fr);
        }
        nav {
            display: flex;
            overflow-x: auto;
        }
        nav button {
            flex: none;
            width: auto;
        }
    }
    main {
        display: grid;
        grid-template-columns: repeat(auto-fill, minmax(min(300px, 100%), 1fr));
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
`;
