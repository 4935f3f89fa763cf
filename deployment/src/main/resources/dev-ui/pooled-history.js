import { words } from './pooled-format.js';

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
    const level = (figure) => samples.map((sample) => [sample.time, figure(sample.stats)]);
    const steps = (change) => samples.map((now, i) => [now.time, i === 0 ? null : change(now, samples[i - 1])]);
    const rate = (count) => steps((now, before) => ((count(now) - count(before)) * 1000) / (now.time - before.time));
    const mean = (nanos) =>
        steps(({ stats: now }, { stats: before }) => (now.completed === before.completed ? null : (nanos(now) - nanos(before)) / (now.completed - before.completed) / 1e6));
    const outcomes = Object.keys(OUTCOME_COLOURS).filter((name) => name === 'SUCCEEDED' || samples.at(-1)?.outcomes[name] > 0);
    return [
        {
            title: 'Threads',
            whole: true,
            series: [
                { name: 'active', colour: 'primary-color', filled: true, points: level((stats) => stats.active) },
                { name: 'threads', colour: 'success-color', points: level((stats) => stats.threads) },
                { name: 'max', colour: 'contrast-50pct', limit: true, points: level((stats) => stats.limits.maxSize) },
            ],
        },
        {
            title: 'Queue',
            whole: true,
            series: [
                { name: 'queued', colour: 'primary-color', filled: true, points: level((stats) => stats.queued) },
                { name: 'awaiting retry', colour: 'warning-color', points: level((stats) => stats.retrying) },
                { name: 'capacity', colour: 'contrast-50pct', limit: true, points: level((stats) => stats.limits.queueCapacity) },
            ],
        },
        {
            title: 'Tasks a second',
            series: [
                { name: 'submitted', colour: 'primary-color', points: rate((sample) => sample.stats.submitted) },
                { name: 'ran', colour: 'success-color', filled: true, points: rate((sample) => sample.stats.completed) },
                { name: 'on caller', colour: 'warning-color', points: rate((sample) => sample.stats.callerRuns) },
                { name: 'retries', colour: 'error-color', points: rate((sample) => sample.stats.retries) },
            ],
        },
        {
            title: 'Mean time, ms',
            dotted: true,
            series: [
                { name: 'wait', colour: 'warning-color', points: mean((stats) => stats.waitNanos) },
                { name: 'run', colour: 'primary-color', points: mean((stats) => stats.runNanos) },
            ],
        },
        {
            title: 'Outcomes a second',
            series: outcomes.map((name) => ({ name: words(name), colour: OUTCOME_COLOURS[name], points: rate((sample) => sample.outcomes[name]) })),
        },
    ];
}
