/** Real Godot, headless: the editor first, and then games that join real servers. The probes are in project/. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseReplicationConfig } from 'replicore';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startServer } from '../../examples/town/test-server.js';
import { blocksOf, pages, root } from '../docs/pages.js';
import { serveYard } from './game.js';
import { Project, type Run } from './project.js';

const PATIENCE_MS = 180_000;
const CONFIG = {
  version: 1,
  entries: [
    { path: 'Turret', property: 'rotation.y', type: 'float', isAngle: true, intervalMs: 100 },
    { path: 'Turret', property: 'position', type: 'vec3' },
    { property: 'label', type: 'string' },
    { property: 'health', type: 'int', field: 'Health.hp', interpolate: false, getter: 'get_hp', setter: 'set_hp' },
  ],
};
const manual = pages.find(({ path }) => path === 'docs/godot.md')!;
const saying = (...parts: string[]) => parts.map((part) => expect.stringContaining(part));

let project: Project;
let editor: Run, session: Run, drawing: Run, town: Run;
let serverErrors: unknown[];

function writeManualScripts(url: string): void {
  for (const { code } of blocksOf(manual).filter(({ language }) => language === 'gdscript'))
    project.write(`manual/${/^# (\w+\.gd)\n/.exec(code)![1]}`, code.replace('ws://127.0.0.1:2567', url));
}

beforeAll(async () => {
  project = new Project();
  const yard = await serveYard();
  project.write('page/index.html', '');
  const townServer = startServer(['--port', '0', '--villagers', '300', '--page', join(project.folder, 'page')]);
  serverErrors = yard.errors;
  try {
    writeManualScripts(yard.url);
    editor = await project.edit();
    // One after the other, since a probe of the session cuts every socket of the yard.
    const inYard = async () => {
      session = await project.probe('session', yard.url);
      drawing = await project.probe('drawing', yard.url);
    };
    [town] = await Promise.all([project.probe('town', await townServer.url()), inYard()]);
  } finally {
    await Promise.all([yard.close(), townServer.stop()]);
  }
}, 3 * PATIENCE_MS);
afterAll(() => project.remove());

test('no script has an error or an untyped declaration, nothing leaks, and the server has no complaint', () => {
  expect([editor, session, drawing, town].map(({ stderr }) => stderr)).toEqual(['', '', '', '']);
  expect(serverErrors).toEqual([]);
});

describe('the dock', () => {
  test('offers to add an entity node, and opens when that is selected', () => {
    expect(editor.seen).toMatchObject({ empty: expect.stringContaining('no ReplicoreEntity'), shown: true });
  });

  test('makes a config that survives saving and reopening the scene', () => {
    expect(editor.seen.made).toEqual(CONFIG);
    expect(editor.seen.reopened).toEqual({ config: CONFIG, isNew: true, rows: 4 });
  });

  test('saves a scene that works in a game, with the same config as the sample of version 1', () => {
    expect(session.seen.saved).toEqual(['first', 100, 3, true]);
  });

  test('makes a config that TypeScript reads too', () => {
    expect(parseReplicationConfig(JSON.stringify(editor.seen.made))).toEqual(CONFIG);
  });

  test('refuses a wrong change by name, and keeps the config', () => {
    expect(editor.seen.refusals).toEqual({
      kept: true,
      cell: 'Turret',
      messages: saying(
        'entry 2 ("Turret:position") has a wrong type, bool',
        'entry 3 ("label") has isAngle',
        'entry 1 ("Turret:rotation.y") needs a number from 0 to 10000 for intervalMs, but got "soon"',
        'entry 1 ("Turet:rotation.y") has a wrong path',
        'entry 4 ("health") has a wrong setter',
        'entry 5 ("lable") has a wrong property',
        'entry 5 ("label") binds the key "label", as entry 3 does',
      ),
    });
  });

  test('leaves a config of a later version as it is', () => {
    const message = expect.stringContaining('has the version 2, but this addon reads 1');
    expect(editor.seen.newer).toEqual({ message, canAdd: false, isSaved: true });
  });

  test("offers a script's variables first, and warns of an entry that the transform would fight", () => {
    const message = expect.stringContaining('Remove its global_position');
    expect(editor.seen.picked).toEqual({ message, first: ['calls', 'health', 'label'] });
  });

  test('undoes and redoes', () => {
    expect(editor.seen.undo).toEqual({ rows: [3, 4, 3, 4], restored: true });
  });

  test("points at a renamed node's entries, and still edits the others", () => {
    expect(editor.seen.renamed).toEqual({ message: expect.stringContaining('no node "Turret"'), key: 'title' });
  });
});

describe('a client', () => {
  test("spawns each prefab's scene, follows its movement, and frees it", () => {
    expect(session.seen.spawns).toEqual({
      scene: 'res://scenes/tank.v1.tscn',
      at: [1, 0, 2],
      values: ['first', 100, [0, 1, 0]],
      door: ['Marker3D', 'Hut'],
      variant: ['res://scenes/tank.v1.tscn', 250],
      lastHp: 100,
      isFreed: true,
    });
  });

  test('signals components and fields, and calls a setter only for a change', () => {
    const heard = [
      ['Burning', 4],
      ['Health.hp', '40', 100],
      ['Burning', false],
      ['second', 40, 2],
    ];
    expect(session.seen.signals).toEqual(heard);
  });

  test('follows reparenting, even where a parent and its child swap', () => {
    expect(session.seen.parents).toEqual(['Hut', [true, [8, 0, 1]], '', [true, true, [11, 0, 2]], true]);
  });

  test('draws in 2D, in pixels', () => {
    expect(session.seen.flat).toEqual(['Node2D', [256, 32]]);
  });

  test('moves its avatar by inputs, and a press counts once', () => {
    expect(session.seen.inputs).toEqual({
      isOwner: true,
      jumps: 1,
      errors: saying('OUT_OF_RANGE: Hero.move.x must be from -1', 'no simulation "Hreo". The nearest is "Hero"'),
    });
  });

  test('calls RPCs and sends messages, and gets a result even from an entity that the call despawns', () => {
    expect(session.seen.calls).toEqual({
      results: [false, true, 'BAD_VALUE', 'BAD_ARGUMENT', 'CALL_DROPPED', 'gone'],
      heard: [
        ['Door.creak', 'Hero', true],
        ['Chat', 'Åda: hi ☃'],
      ],
      unheard: saying('LIMIT_EXCEEDED: Chat.text'),
    });
  });

  test('gets back a value of each type as it sent it', () => {
    expect(session.seen.values).toEqual([]);
  });

  test("writes an owner's fields, takes the server's correction, and follows changes of owner", () => {
    expect(session.seen.owners).toMatchObject({
      refusals: ['NOT_AUTHORITY', 'OUT_OF_RANGE'],
      server: { position: { x: 2, y: 4 }, keys: { label: 'mine', fuel: 0.5 }, aim: 1.5 },
      pulledBack: [-2, 0, 4],
      taken: [false, 0, false],
      given: [true, 0, true],
    });
  });

  test('refuses a wrong config entry by name and keeps the old config, and takes a right one', () => {
    expect(session.seen.configs).toEqual({
      refusals: saying(
        'entry 2 ("Turet:visible") has a wrong path',
        'entry 2 ("..:visible") has a wrong path',
        'entry 2 ("lable") has a wrong property',
        'entry 2 ("visible") has the type "vec9"',
        'entry 2 ("visible") has a wrong type, float',
        'entry 2 ("visible") has a wrong field: Tank has no Health.mp',
        'entry 2 ("visible") has a wrong type, int',
        'entry 2 ("visible") binds the key "label", as entry 1 does',
        'entry 2 ("visible") has no option "intervalMS"',
        'entry 2 ("position") binds a property that follows the transform',
        'entry 2 must be a dictionary',
        'has the version 2, but this addon reads 1. Upgrade',
      ),
      isKept: true,
      twice: 'BAD_DEFINITION',
      atOnce: 0,
      labels: ['first', 'second'],
      replaced: ['first', 100, 4],
    });
  });

  test('resumes after a cut with the same nodes, and catches up', () => {
    expect(session.seen.resume).toEqual({
      statuses: ['RECONNECTING', 'CONNECTED'],
      lost: 'DISCONNECTION',
      queued: 'Åda',
      isSame: true,
      spawned: ['HeavyTank'],
      despawned: ['Drone'],
      tank: [7, true, true],
    });
  });

  test('says why a session ended or could not begin, and can begin another', () => {
    const [kick, refusal] = [['DISCONNECTION', true, true, 'CALL_DROPPED'], 'CONNECTION_FAILURE'];
    expect(session.seen.endings).toEqual([...kick, refusal, ...saying('must start with ws://'), 'BAD_ARGUMENT', 1]);
  });

  test('follows a referral, and names a dead address, a silent server and too small a buffer', () => {
    expect(session.seen.servers).toEqual([
      'Åda',
      ...saying('CONNECTION_FAILURE: No server answered', 'TIMEOUT: The server at', 'FLOODED: A message was too large'),
    ]);
  });

  test("does not take the game's own stall for the server's silence", () => {
    expect(session.seen.stall).toEqual(['CONNECTING']);
  });

  test('lets another client take its session over', () => {
    expect(session.seen.takeover).toEqual([true, true, 'DISCONNECTION']);
  });

  test('goes on when the game frees a node', () => {
    expect(session.seen.freed).toEqual([true, true, 40]);
  });
});

// Each list is what is drawn at moments around the tick of a change.
describe('drawing', () => {
  test('a transform glides over one tick, turns the short way, and jumps at a teleport', () => {
    expect(drawing.seen.transforms).toEqual({
      move: [1, 1.5, 2, 3],
      far: [23, 43],
      teleport: [43, 43, 5],
      face: [3, 3.14, 3.28],
      fly: [0.5, 1],
    });
  });

  test('a key glides over its interval, snaps beyond 5 units, and then costs nothing', () => {
    expect(drawing.seen.keys).toEqual({ turn: [3, 3.14, -3], raise: [1, 2, 3], launch: [3, 30], isAsleep: true });
  });

  test("a step beyond the entity's snap distance is a jump", () => {
    expect(drawing.seen.snap_distance).toEqual([2, 3, 3, 43]);
  });

  test('the server rewinds to what was drawn', () => {
    expect(drawing.seen.rewind).toEqual([2, 2]);
  });

  test('the clock runs evenly through jitter, never past the newest frame, and jumps after a stall', () => {
    const { slowest, fastest, ...rest } = drawing.seen.clock as Record<string, number>;
    expect(slowest).toBeGreaterThan(0.91);
    expect(fastest).toBeLessThan(1.09);
    expect(rest).toEqual({ overruns: 0, afterStall: 29_930 });
  });
});

test('the example joins the town, walks to a house and opens its door', () => {
  expect(town.seen.town).toEqual({ name: 'Godot', hasVillagers: true, before: false, after: true, house: 'house165' });
});

describe('the manual', () => {
  test('has scripts that play', () => {
    expect(readdirSync(join(project.folder, 'manual')).filter((name) => name.endsWith('.gd'))).toHaveLength(3);
    expect(session.seen.manual).toEqual([false, 100, 'first']);
  });

  test.for(['client.gd', 'entity.gd'])('names every public member of %s', (file) => {
    const source = readFileSync(join(root, 'godot/addons/replicore', file), 'utf8');
    const names = [...source.matchAll(/^(?:@\w+(?:\(.*\))? |static )?(?:signal|var|func) ([a-z]\w*)/gm)];
    expect(names.length).toBeGreaterThan(20);
    expect(names.map(([, name]) => name).filter((name) => !new RegExp(`[\`.]${name}\\b`).test(manual.text))).toEqual(
      [],
    );
  });
});
