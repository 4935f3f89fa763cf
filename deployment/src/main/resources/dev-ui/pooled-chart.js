import { LitElement, html, css } from 'lit';
import 'echarts/dist/echarts.min.js';
import { themeState } from 'theme-state';

/** A line chart over time in the colours of the theme. `chart` is one of those that `chartsOf` makes. */
class PooledChart extends LitElement {
    static styles = css`
        :host,
        div {
            display: block;
            height: 170px;
        }
    `;

    static properties = { chart: { attribute: false } };

    #canvas;
    #resizer = new ResizeObserver(() => this.#canvas?.resize());
    #repaint = () => this.requestUpdate();

    connectedCallback() {
        super.connectedCallback();
        themeState.addObserver(this.#repaint);
        this.#resizer.observe(this);
    }

    disconnectedCallback() {
        themeState.removeObserver(this.#repaint);
        this.#resizer.disconnect();
        this.#canvas?.dispose();
        this.#canvas = undefined;
        super.disconnectedCallback();
    }

    render() {
        return html`<div></div>`;
    }

    updated() {
        const colour = (name) => getComputedStyle(this).getPropertyValue(`--lumo-${name}`).trim();
        const text = { color: colour('secondary-text-color'), fontSize: 11 };
        const rule = { lineStyle: { color: colour('contrast-10pct') } };
        this.#canvas ??= echarts.init(this.renderRoot.querySelector('div'));
        this.#canvas.setOption(
            {
                animation: false,
                grid: { left: 44, right: 12, top: 30, bottom: 22 },
                legend: { type: 'scroll', top: 0, right: 0, icon: 'roundRect', itemWidth: 10, itemHeight: 4, textStyle: text },
                tooltip: { trigger: 'axis', renderMode: 'richText', valueFormatter: (value) => value?.toFixed(this.chart.whole ? 0 : 1) ?? '-' },
                xAxis: { type: 'time', splitNumber: 3, axisLine: rule, axisTick: rule, axisLabel: { ...text, hideOverlap: true, formatter: '{HH}:{mm}:{ss}' } },
                yAxis: { type: 'value', minInterval: this.chart.whole ? 1 : 0, splitNumber: 3, splitLine: rule, axisLabel: text },
                series: this.chart.series.map((line) => ({
                    type: 'line',
                    name: line.name,
                    data: line.points,
                    color: colour(line.colour),
                    showSymbol: this.chart.dotted === true,
                    showAllSymbol: true,
                    symbol: 'circle',
                    symbolSize: 5,
                    lineStyle: { width: line.limit ? 1 : 2, type: line.limit ? 'dashed' : 'solid' },
                    areaStyle: line.filled ? { opacity: 0.15 } : undefined,
                })),
            },
            { replaceMerge: 'series' },
        );
    }
}

customElements.define('pooled-chart', PooledChart);
