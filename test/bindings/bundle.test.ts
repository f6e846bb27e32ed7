import { fileURLToPath } from 'node:url';
import { build, type Rollup } from 'vite';
import { expect, test } from 'vitest';

const index = fileURLToPath(new URL('../../src/index.ts', import.meta.url));

async function modulesFor(names: string): Promise<string[]> {
  const page = {
    name: 'page',
    resolveId: (id: string) => (id === 'page' ? '\0page' : null),
    load: (id: string) =>
      id === '\0page' ? `import { ${names} } from ${JSON.stringify(index)}; console.log(${names});` : null,
  };
  const { output } = (await build({
    configFile: false,
    logLevel: 'silent',
    plugins: [page],
    build: { write: false, rollupOptions: { input: 'page' } },
  })) as Rollup.RollupOutput;
  const [{ modules }] = output;
  return Object.keys(modules).filter((id) => modules[id].renderedLength > 0);
}

test('a page bundles only the bindings that it uses, and no package', async () => {
  const bindingsIn = (ids: string[]) => ids.flatMap((id) => /src\/bindings\/(.*)\.ts/.exec(id)?.[1] ?? []);
  expect(bindingsIn(await modulesFor('Client, protocol'))).toEqual([]);
  const binding = await modulesFor('bind');
  expect(bindingsIn(binding)).toContain('binding');
  expect(bindingsIn(binding)).not.toContain('config-file');
  expect(binding.filter((id) => /node_modules|src\/server\//.test(id))).toEqual([]);
});
