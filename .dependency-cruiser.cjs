/** The layers of src, lowest first. A part imports from the rows before its own, and not from its neighbours. */
const LAYERS = [
  ['errors.ts'],
  ['checks.ts'],
  ['limits.ts'],
  ['bits/', 'math/', 'text/'],
  ['schema/'],
  ['assets/'],
  ['world/'],
  ['storage/'],
  ['wire/'],
  ['link/'],
  ['motion/'],
  ['server/', 'client/', 'bindings/'],
  ['session/', 'cluster/', 'recording/', 'json/'],
  ['index.ts'],
  ['files/'],
  ['browser/', 'node/', 'inspector/', 'testing/', 'three/', 'react/'],
  ['qtn/', 'nats/'],
  ['cli/'],
];
const NEIGHBOURS_ALLOWED = { 'node/': ['browser/', 'inspector/'], 'inspector/': ['browser/', 'testing/'] };

const anyOf = (parts) => `^src/(${parts.join('|').replaceAll('.', '\\.')})`;
const rule = (name, comment, from, to) => ({ name, comment, severity: 'error', from, to });

const layerRules = LAYERS.flatMap((row, level) =>
  row.map((part) => {
    const allowed = [part, ...LAYERS.slice(0, level).flat(), ...(NEIGHBOURS_ALLOWED[part] ?? [])];
    return rule(
      `layer-${part.replace(/\/|\.ts/, '')}`,
      `src/${part} may import only from ${allowed.join(', ')}. Move the code down, or pass it in.`,
      { path: anyOf([part]) },
      { path: '^src/', pathNot: anyOf(allowed) },
    );
  }),
);

module.exports = {
  forbidden: [
    ...layerRules,
    rule(
      'no-layer',
      'This file belongs to no layer. Move it into one, or add its folder to LAYERS.',
      { path: '^src/', pathNot: anyOf(LAYERS.flat()) },
      {},
    ),
    rule(
      'no-run-time-cycle',
      'Modules in a cycle load in an order that depends on the entry point. Use `import type`, or split one.',
      {},
      { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } },
    ),
    rule(
      'no-cycle-across-folders',
      'Even a cycle of types must stay inside one folder.',
      { path: '^(.+)/[^/]+$' },
      { circular: true, pathNot: '^$1/[^/]+$' },
    ),
    rule(
      'portable-core',
      'Only src/node, src/inspector, src/nats, src/files, src/qtn and src/cli may import a package or a Node built-in: the rest also runs in a browser.',
      { path: '^src/', pathNot: '^src/(node|inspector|nats|files|qtn|cli|three|react)/' },
      { pathNot: '^src/' },
    ),
    rule(
      'own-peer-only',
      'An adapter imports only the optional peer that it is named after: a game may have installed no other.',
      { path: '^src/(three|react)/' },
      { pathNot: ['^src/', 'node_modules/(@types/)?$1/'] },
    ),
    rule(
      'published-imports-only',
      'Users get only dist and the run-time dependencies.',
      { path: '^src/' },
      {
        dependencyTypes: ['local', 'npm-dev', 'npm-no-pkg'],
        pathNot: [
          '^src/',
          '^node_modules/@types/',
          'node_modules/(@types/)?(three|react|node-datachannel|@nats-io|vite)/',
        ],
      },
    ),
    rule('no-self-import', 'Inside src, import by relative path.', { path: '^src/' }, { path: '^dist/' }),
    rule(
      'public-api-only',
      "Reach the engine as a user does: import from 'replicore' or 'replicore/...'.",
      { path: '^(bench|examples)/' },
      { path: '^(src|dist)/', dependencyTypes: ['local'] },
    ),
    rule('unresolved', 'This import leads nowhere, so no other rule can judge it.', {}, { couldNotResolve: true }),
  ],
  options: {
    doNotFollow: { path: ['node_modules', '^dist/'] },
    exclude: { path: ['^examples/[^/]+/dist/', '^bench/sockets/colyseus/'] },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default', 'types'] },
  },
};
