/** Runs other suites again, on the copy in dist/production. They must keep to the public API, and be quick. */
import { beforeEach, describe, expect, test } from 'vitest';

const SUITES = {
  assets: ['files'],
  bindings: ['binding', 'config', 'smoothing', 'three'],
  calls: ['forged', 'own-results', 'results', 'routing', 'unsent'],
  fields: ['accessors', 'codecs', 'columns', 'round-trip', 'steps', 'zeros'],
  motion: ['displays', 'mistakes', 'owner-writes', 'rewind', 'smoothing', 'spawns'],
  networks: ['catch-up', 'drawing', 'owner-writes', 'reload', 'resume', 'spread'],
  nodes: ['failed-load', 'hierarchy', 'optional'],
  package: ['own-names'],
  prototypes: ['paths'],
  recordings: ['format-1'],
  references: ['waitlist'],
  saves: ['hierarchy', 'migration', 'running', 'world'],
  scenarios: ['absent-referents', 'call-order', 'coming-and-going', 'lists', 'lives', 'parents', 'private-state'],
  sessions: ['ending', 'statistics', 'test-net'],
  visibility: ['conditions', 'explain', 'hooks', 'views'],
  world: ['hash', 'locked', 'materialize', 'queries', 'signals', 'timers'],
};

/** These expect words that the copy leaves out of its messages, and so must fail on it. */
const WORDY = new Set([
  "a variant's child can change the child that it inherits",
  'wrong arguments are refused',
  'a call with a result takes one handler at a time',
  'a copy is frozen at every depth',
  'an accessor keeps its own state out of sight, under a name that no field can take',
  'C4: a faulty codec fails at the assignment',
  'the streams work by themselves, and check what they are given',
  'a chunk refuses empty rows, moved arrays and proxies',
  'a display that cannot work is refused with the reason',
  'a game with nothing to rewind is told what to add',
  'calls that are saved up over a long absence are no flood, and have a limit',
  'setParent checks its arguments, and how deep the tree would be',
  'N4: any other replicated component is refused, naming optional',
  'M5: a path that leads nowhere, or to what cannot be referred to, is refused where it is written',
  'M5: a prefab without a node may have paths for when it is nested in one',
  'views and rules refuse what they cannot use, and say why',
  'a query finds what has all its components, from a prefab or added later',
  'a singleton exists once in each world, and every client holds it wherever it looks',
  'what is being despawned takes no new child, component or parent',
  'a signal checks its arguments',
]);

beforeEach(({ task }) => void Object.assign(task, { fails: WORDY.has(task.name) }));

const fromCopy = (path: string) => import(/* @vite-ignore */ `../${path}.ts?production`);

test("a suite's helpers get the copy too, whose short names all begin with a capital", async () => {
  const [full, short] = [await import('../fields/rig.js'), await fromCopy('fields/rig')].map(({ Marker }) =>
    Object.keys(Marker.entries[0]),
  );
  expect(full).toContain('onWire');
  expect(short).not.toContain('onWire');
  expect(short.filter((name) => !full.includes(name) && !/^[A-Z]\w?$/.test(name))).toEqual([]);
});

for (const path of Object.entries(SUITES).flatMap(([folder, names]) => names.map((name) => `${folder}/${name}`)))
  describe(path, async () => void (await fromCopy(`${path}.test`)));
