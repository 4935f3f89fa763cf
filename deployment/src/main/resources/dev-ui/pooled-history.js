import { number, words } from './pooled-format.js';

const OUTCOME_COLOURS = {
    SUCCEEDED: 'success-color',
    FAILED: 'error-color',
    REJECTED: 'warning-color',
    DISCARDED: 'warning-text-color',
    CANCELLED: 'contrast-30pct',
    EXPIRED: 'primary-color-50pct',
    TIMED_OUT: 'error-color-50pct',
    ABANDONED: 'contrast-80pct',
};

/** The charts made from one pool's samples, which come oldest first. A point with no value leaves a gap. */
export function chartsOf(samples) {
    const level = (figure) => samples.map((sample) => [sample.time, figure(sample) ?? null]);
    const steps = (change) => samples.map((now, i) => [now.time, i === 0 ? null : change(now, samples[i - 1])]);
    const rate = (count) => steps((now, before) => (Math.max(count(now) - count(before), 0) * 1000) / (now.time - before.time));
    const mean = (nanos) =>
        steps((now, before) => (now.completed === before.completed ? null : (nanos(now) - nanos(before)) / (now.completed - before.completed) / 1e6));
    const last = samples.at(-1);
    const outcomes = Object.keys(OUTCOME_COLOURS).filter((name) => name === 'SUCCEEDED' || last.outcomes[name] > 0);
    return [
        {
            title: `Threads, at most ${number(last.maxSize)}`,
            whole: true,
            series: [
                { name: 'active', colour: 'primary-color', filled: true, points: level((sample) => sample.active) },
                { name: 'threads', colour: 'success-color', points: level((sample) => sample.threads) },
                { name: 'max', colour: 'contrast-50pct', limit: true, points: level((sample) => sample.maxSize) },
            ],
        },
        {
            title: `Queue, with ${number(last.queueCapacity)} places`,
            whole: true,
            series: [
                { name: 'queued', colour: 'primary-color', filled: true, points: level((sample) => sample.queued) },
                ...(samples.some((sample) => sample.storedDue > 0) ? [{ name: 'stored and due', colour: 'success-color', filled: true, points: level((sample) => sample.storedDue) }] : []),
                { name: 'awaiting retry', colour: 'warning-color', points: level((sample) => sample.retrying) },
                { name: 'capacity', colour: 'contrast-50pct', limit: true, points: level((sample) => sample.queueCapacity) },
            ],
        },
        {
            title: 'Tasks a second',
            series: [
                { name: 'submitted', colour: 'primary-color', points: rate((sample) => sample.submitted) },
                { name: 'ran', colour: 'success-color', filled: true, points: rate((sample) => sample.completed) },
                { name: 'on caller', colour: 'warning-color', points: rate((sample) => sample.callerRuns) },
                { name: 'retries', colour: 'error-color', points: rate((sample) => sample.retries) },
            ],
        },
        {
            title: 'Mean time, ms',
            dotted: true,
            series: [
                { name: 'wait', colour: 'warning-color', points: mean((sample) => sample.waitNanos) },
                { name: 'run', colour: 'primary-color', points: mean((sample) => sample.runNanos) },
            ],
        },
        {
            title: 'Outcomes a second',
            series: outcomes.map((name) => ({ name: words(name), colour: OUTCOME_COLOURS[name], points: rate((sample) => sample.outcomes[name]) })),
        },
    ].map(withoutDistantLimit);
}

/** A limit far above all else would flatten the other lines. */
function withoutDistantLimit(chart) {
    const peakOf = (lines) => Math.max(0, ...lines.flatMap((line) => line.points.map(([, value]) => value)));
    const others = chart.series.filter((line) => !line.limit);
    return peakOf(chart.series) > 2 * peakOf(others) ? { ...chart, series: others } : chart;
}
