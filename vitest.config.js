import { defineConfig } from 'vitest/config';

const project = (name) => ({
  test: {
    name,
    include: [`test/${name}/**/*.test.ts`],
    globalSetup: 'test/support/global-setup.ts',
    testTimeout: 120_000,
    hookTimeout: 300_000,
    expect: { poll: { timeout: 15_000, interval: 50 } },
  },
});

export default defineConfig({
  test: { maxWorkers: 2, projects: ['product', 'shops', 'wordpress', 'conformance', 'install'].map(project) },
});
