const SAMPLES = 120;

const OUTCOME_COLOURS = {
    SUCCEEDED: 'success-color',
    FAILED: 'error-color',
    REJECTED: 'warning-color',
    DISCARDED: 'contrast-50pct',
    CANCELLED: 'contrast-30pct',
    EXPIRED: 'primary-color-50pct',
    TIMED_OUT: 'error-color-50pct',
    ABANDONED: 'contrast-80pct',
};

/** The recent figures of one pool, and the charts made from them. */
export class History {
    #samples = [];

    add(figures) {
        // Counts start again from zero after a live reload.
        const restarted = figures.stats.submitted < this.#samples.at(-1)?.stats.submitted;
        this.#samples = [...(restarted ? [] : this.#samples.slice(1 - SAMPLES)), { ...figures, time: Date.now() }];
    }

    charts() {
        const latest = this.#samples.at(-1);
        const outcomes = Object.keys(OUTCOME_COLOURS).filter((name) => name === 'SUCCEEDED' || latest.outcomes[name] > 0);
        return {
            Threads: [
                { name: 'active', colour: 'primary-color', filled: true, points: this.#level((stats) => stats.active) },
                { name: 'threads', colour: 'success-color', points: this.#level((stats) => stats.threads) },
                { name: 'max', colour: 'contrast-50pct', limit: true, points: this.#level((stats) => stats.limits.maxSize) },
            ],
            Queue: [
                { name: 'queued', colour: 'primary-color', filled: true, points: this.#level((stats) => stats.queued) },
                { name: 'capacity', colour: 'contrast-50pct', limit: true, points: this.#level((stats) => stats.limits.queueCapacity) },
            ],
            'Tasks a second': [
                { name: 'submitted', colour: 'primary-color', points: this.#rate((sample) => sample.stats.submitted) },
                { name: 'completed', colour: 'success-color', filled: true, points: this.#rate((sample) => sample.stats.completed) },
                { name: 'caller-runs', colour: 'warning-color', points: this.#rate((sample) => sample.stats.callerRuns) },
            ],
            'Mean time, ms': [
                { name: 'wait', colour: 'warning-color', points: this.#mean((stats) => stats.waitNanos) },
                { name: 'run', colour: 'primary-color', points: this.#mean((stats) => stats.runNanos) },
            ],
            'Outcomes a second': outcomes.map((name) => ({
                name: name.toLowerCase().replace('_', ' '),
                colour: OUTCOME_COLOURS[name],
                points: this.#rate((sample) => sample.outcomes[name]),
            })),
        };
    }

    #level(figure) {
        return this.#samples.map((sample) => [sample.time, figure(sample.stats)]);
    }

    #rate(count) {
        return this.#steps((now, before) => ((count(now) - count(before)) * 1000) / (now.time - before.time));
    }

    #mean(nanos) {
        return this.#steps(({ stats: now }, { stats: before }) =>
            now.completed === before.completed ? null : (nanos(now) - nanos(before)) / (now.completed - before.completed) / 1e6,
        );
    }

    #steps(change) {
        return this.#samples.map((now, i) => [now.time, i === 0 ? null : change(now, this.#samples[i - 1])]);
    }
}
