import { LitElement, html, css } from 'lit';
import 'echarts/dist/echarts.min.js';
import { themeState } from 'theme-state';

/** A line chart over time in the colours of the theme. Each of its `series` has a name, a Lumo colour and points. */
class PooledChart extends LitElement {
    static styles = css`
        :host,
        div {
            display: block;
            height: 170px;
        }
    `;

    static properties = { series: { attribute: false } };

    #chart;
    #resizer = new ResizeObserver(() => this.#chart?.resize());
    #repaint = () => this.requestUpdate();

    connectedCallback() {
        super.connectedCallback();
        themeState.addObserver(this.#repaint);
        this.#resizer.observe(this);
    }

    disconnectedCallback() {
        themeState.removeObserver(this.#repaint);
        this.#resizer.disconnect();
        this.#chart?.dispose();
        this.#chart = undefined;
        super.disconnectedCallback();
    }

    render() {
        return html`<div></div>`;
    }

    updated() {
        const colour = (name) => getComputedStyle(this).getPropertyValue(`--lumo-${name}`).trim();
        const text = { color: colour('secondary-text-color'), fontSize: 11 };
        const rule = { lineStyle: { color: colour('contrast-10pct') } };
        this.#chart ??= echarts.init(this.renderRoot.querySelector('div'));
        this.#chart.setOption(
            {
                animation: false,
                grid: { left: 44, right: 12, top: 30, bottom: 22 },
                legend: { top: 0, right: 0, icon: 'roundRect', itemWidth: 10, itemHeight: 4, textStyle: text },
                tooltip: { trigger: 'axis', renderMode: 'richText', valueFormatter: (value) => value?.toFixed(1) ?? '-' },
                xAxis: { type: 'time', splitNumber: 3, axisLine: rule, axisTick: rule, axisLabel: { ...text, hideOverlap: true, formatter: '{HH}:{mm}:{ss}' } },
                yAxis: { type: 'value', splitNumber: 3, splitLine: rule, axisLabel: text },
                series: this.series.map((line) => ({
                    type: 'line',
                    name: line.name,
                    data: line.points,
                    color: colour(line.colour),
                    showSymbol: false,
                    connectNulls: true,
                    lineStyle: { width: line.limit ? 1 : 2, type: line.limit ? 'dashed' : 'solid' },
                    areaStyle: line.filled ? { opacity: 0.15 } : undefined,
                })),
            },
            { replaceMerge: 'series' },
        );
    }
}

customElements.define('pooled-chart', PooledChart);
