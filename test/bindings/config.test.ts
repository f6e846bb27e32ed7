import { bind, parseReplicationConfig, Properties } from 'replicore';
import { describe, expect, test, vi } from 'vitest';
import { failure, Health, pair, sample } from './game.js';

const saved = JSON.parse(sample);

describe('a config', () => {
  test('of version 1 loads, and is saved as it was', () => {
    const { sending } = pair({ config: parseReplicationConfig(sample) });
    expect(JSON.stringify(sending.config)).toBe(JSON.stringify(saved));
  });

  test('is read back as a frozen copy with a version', () => {
    const entries = [{ property: 'cargo' }];
    const { sending } = pair({ config: { entries } });
    entries[0].property = 'hp';
    expect(sending.config).toEqual({ version: 1, entries: [{ property: 'cargo' }] });
    expect([sending.config, sending.config.entries, sending.config.entries[0]].every(Object.isFrozen)).toBe(true);
  });

  test('can be replaced: new entries start, missing ones stop, and those that stay are not set again', () => {
    const [hp, label] = [saved.entries[1], { property: 'label', type: 'string' }];
    const locked = saved.entries[6];
    const { net, sending, showing, original, copy, proxy } = pair({ config: { entries: [label, locked] } });
    const lock = vi.spyOn(copy, 'lock');
    sending.config = showing.config = { entries: [locked, hp] };
    Object.assign(original, { hp: 8, label: 'unsent' });
    net.step(3);
    expect([copy.hp, copy.label]).toEqual([8, '']);
    expect([...proxy.read(Properties).values.keys()]).toEqual(['locked']);
    expect(lock).not.toHaveBeenCalled();
  });

  test.for<[object, string]>([
    [
      { path: 'turet', property: 'yaw' },
      '("turet:yaw") has a wrong path: there is no child "turet". Did you mean "turret"?',
    ],
    [{ path: 'turret/lump', property: 'name' }, 'no child "lump". Did you mean "lamp"?'],
    [{ path: 'hp', property: 'x' }, 'no child "hp"'],
    [{ path: 'turret/', property: 'yaw' }, 'empty name in its path'],
    [{ property: 'lable' }, '("lable") has a wrong property: there is no "lable". Did you mean "label"?'],
    [{ property: 'lamp.materal.color' }, 'Did you mean "material"?'],
    [{ property: 'hp.x' }, '"hp" holds no object'],
    [{ property: 'lock' }, '"lock" is no data'],
    [{ property: 'serial', type: 'int' }, 'read-only'],
    [{ property: 'locked', getter: 'isLocked' }, 'there is no "locked"'],
    [
      { property: 'locked', getter: 'isLoked', setter: 'lock' },
      'wrong getter: there is no method "isLoked". Did you mean',
    ],
    [{}, 'has no property'],
    [{ property: 3 }, 'needs text for property'],
    [{ property: 'label', type: 'strnig' }, '("label") has the type "strnig". Did you mean "string"?'],
    [{ property: 'label', type: 'float' }, '("label") has a wrong type, float: the value must be a number, but got ""'],
    [{ property: 'position' }, 'has a wrong type, json'],
    [{ property: 'position', type: 'color' }, 'has a wrong type, color'],
    [{ property: 'label', field: 'Health.heat' }, 'has a wrong type, float'],
    [{ property: 'turret.yaw', field: 'Health.heat', type: 'int' }, 'Health.heat is float'],
    [{ property: 'turret.yaw', field: 'Health.haet' }, 'Did you mean "Health.heat"?'],
    [{ property: 'turret.yaw', field: 'heat' }, 'Name its component too'],
    [{ property: 'cargo', field: 'Health.body' }, 'is local'],
    [{ property: 'turret.yaw', field: 'Health.heat', name: 'a' }, 'both a field and a name'],
    [{ property: 'turret.yaw', field: 'Health.heat', isAngle: true }, 'Make it a t.angle'],
    [{ property: 'turret.yaw', field: 'Health.heat', intervalMs: 50 }, 'Give the field that option'],
    [{ property: 'turret.yaw', field: 'Aim.score', interpolate: true }, 'Give the field that option'],
    [{ property: 'turret.yaw', field: 'Health.hp' }, 'binds the field Health.hp, as entry 1 does'],
    [{ property: 'hp', type: 'int' }, 'binds the property "hp", as entry 1 does'],
    [{ property: 'cargo', name: 'taken' }, 'binds the key "taken" a second time'],
    [{ property: 'cargo', name: 'é'.repeat(257) }, '1 to 512 bytes'],
    [{ property: 'label', type: 'string', interpolate: true }, 'no values in between'],
    [{ property: 'label', type: 'string', isAngle: true }, 'has isAngle, but the type string'],
    [{ property: 'cargo', isAngle: 'yes' }, 'true or false for isAngle'],
    [{ property: 'cargo', intervalMs: -1 }, 'from 0 to 10000 for intervalMs'],
    [{ property: 'cargo', is_angle: true }, 'Did you mean "isAngle"?'],
  ])('with the entry %j is refused by name, and the old one stays', ([entry, words]) => {
    const { net, showing, original, copy } = pair({ config: { entries: [{ property: 'label', type: 'string' }] } });
    showing.register('taken', { set() {} });
    const old = showing.config;
    const error = failure(() => (showing.config = { entries: [saved.entries[1], entry as never] }));
    expect(error).toMatchObject({ code: 'BAD_DEFINITION', message: expect.stringMatching(/^Config entry 2 /) });
    expect(error.message).toContain(words);
    expect(showing.config).toBe(old);
    original.label = 'still here';
    copy.hp = -1;
    net.step();
    expect([copy.label, copy.hp]).toEqual(['still here', -1]);
  });

  test("may repeat a declared field's options, and read a read-only property on the server", () => {
    const { net, sending, entity } = pair();
    sending.config = {
      entries: [
        { path: 'turret', property: 'yaw', type: 'float', field: 'Aim.yaw', isAngle: true, intervalMs: 200 },
        { property: 'serial', field: 'Health.hp', isAngle: false, interpolate: false },
      ],
    };
    net.step();
    expect(entity.read(Health).hp).toBe(7);
  });

  test('holds at most 1,024 entries', () => {
    const entries = Array.from({ length: 1025 }, (_, i) => ({ property: `p${i}` }));
    const object = Object.fromEntries(entries.map(({ property }) => [property, 1]));
    const { net, entity, proxy } = pair();
    expect(() => bind(entity, object, { config: { entries } })).toThrow('the limit is 1024');
    bind(entity, object, { config: { entries: entries.slice(1) } });
    net.step();
    expect(proxy.read(Properties).values.size).toBe(1024);
  });
});

describe('what all objects share is out of reach', () => {
  const names = ['__proto__', 'constructor', 'prototype', 'toString', '__defineGetter__', 'hasOwnProperty'];

  test.for(names)('by the name %s', (name) => {
    const { showing } = pair();
    for (const entry of [
      { path: name, property: 'x' },
      { path: `turret/${name}`, property: 'x' },
      { property: name },
      { property: `${name}.x` },
      { property: `turret.${name}.x` },
      { property: 'hp', getter: name },
      { property: 'hp', setter: name },
    ]) {
      expect(() => (showing.config = { entries: [entry] })).toThrow('which JavaScript reserves');
    }
  });

  test('through a function, a prototype or the global object', () => {
    const object = { maker: Object, shared: Array.prototype, window: globalThis };
    const { proxy } = pair();
    for (const name of Object.keys(object)) {
      for (const entry of [{ path: name, property: 'name' }, { property: `${name}.length` }, { property: name }]) {
        expect(() => bind(proxy, object, { config: { entries: [entry] } })).toThrow(/wrong (path|property)/);
      }
    }
  });

  test('through a value or a key', () => {
    const { net, original, copy, errors } = pair({ config: { entries: [{ property: 'cargo', name: '__proto__' }] } });
    original.cargo = JSON.parse('{ "__proto__": { "polluted": true } }');
    net.step();
    expect(Object.keys(copy.cargo as object)).toEqual(['__proto__']);
    expect((copy.cargo as { polluted?: boolean }).polluted).toBeUndefined();
    expect(errors).toEqual([]);
  });
});

describe('a config file', () => {
  test.for<[string, string | Uint8Array]>([
    ['a BOM and CRLF', `\ufeff${sample.replaceAll('\n', '\r\n')}`],
    ['UTF-16', Buffer.from(`\ufeff${sample}`, 'utf16le')],
    ['comments', `// A "tank"\n${sample.replace('[', '[ /* all, */ // of them')}/* end */`],
    ['trailing commas', sample.replace('"lock" }', '"lock", },').replace(']\n', '], // done\n')],
  ])('may have %s', ([, content]) => expect(parseReplicationConfig(content)).toEqual(saved));

  test('keeps what looks like a comment inside text', () => {
    const config = { version: 1, entries: [{ property: 'a', name: 'x // y /* z */ ",]' }] };
    expect(parseReplicationConfig(JSON.stringify(config))).toEqual(config);
  });

  test.for([
    [' ', '1:1: error: The file is empty'],
    [sample.slice(0, sample.indexOf('"hp"')), 'may be cut short'],
    [sample.replace('"version": 1', '"version": 2'), 'has the version 2, but this release reads 1. Upgrade'],
    [sample.replace('"version": 1,', ''), 'has no version'],
    [sample.replace('"entries"', '"entires"'), 'Did you mean "entries"?'],
    [sample.replace('"hp",', '"hp", "property": "x",'), '5:25: error: "property" is given twice'],
    [sample.replace('"hp"', "'hp'"), `5:19: error: "'hp'" is not JSON`],
    [sample.replace('"hp",', '"hp"'), 'This is not JSON'],
    [`${sample}/* open`, 'Close this comment'],
    ['[]', 'must be an object'],
    ['{ "version": 1, "entries": [null] }', '1:29: error: Config entry 1 must be an object'],
  ])('is refused with its cause, case %#', ([content, words]) => {
    const error = failure(() => parseReplicationConfig(content, 'tank.json'));
    expect(error).toMatchObject({ code: 'BAD_FILE', message: expect.stringMatching(/^tank\.json/) });
    expect(error.message).toContain(words);
  });

  test('has each wrong entry listed with its line', () => {
    const { problems } = failure(() => parseReplicationConfig(sample.replace('vec3', 'vec4').replace('"cargo"', '""')));
    expect(problems.map(({ line }) => line)).toEqual([4, 9]);
  });
});
