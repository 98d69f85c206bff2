import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['src/**/*.test.{ts,tsx}', 'test/**/*.test.ts'],
    setupFiles: ['test/helpers/setup.ts'],
    // Generous, since nothing here is a test of speed.
    testTimeout: 120_000,
    hookTimeout: 300_000,
    // Most tests wait on child processes and timers rather than compute.
    maxWorkers: 3,
  },
});
