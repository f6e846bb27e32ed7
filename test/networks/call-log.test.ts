import { expect, onTestFinished, test, vi } from 'vitest';
import { BitSink } from '../../src/bits/sink.js';
import { CallLog } from '../../src/server/call-log.js';
import { upTo } from './game.js';

/** A log with a call of one byte for each tick from 1 on. */
function logOf(ticks: number): CallLog {
  const log = new CallLog();
  for (const n of upTo(ticks)) {
    const sink = new BitSink();
    sink.put(n % 256, 8);
    log.addCall({ sink, from: 0, to: 8, isReliable: true, entity: undefined, ids: [n] });
    log.markSent(n + 1);
  }
  return log;
}

test('receipts that come one tick at a time cannot have a long log copied again and again', () => {
  const log = logOf(2000);
  const copy = vi.spyOn(BitSink.prototype, 'copy');
  onTestFinished(() => copy.mockRestore());
  for (const n of upTo(2000)) log.acknowledge(n + 1);
  expect(log.bytes).toBe(0);
  expect(copy.mock.calls.reduce((bits, [, from, to]) => bits + to - from, 0)).toBeLessThanOrEqual(8 * 2000);
});

test.each(upTo(11))('after a receipt for %i of 10 calls, just the rest are counted, copied and sent again', (count) => {
  const log = logOf(10);
  const rest = upTo(10).slice(count);
  log.acknowledge(count);
  expect([log.bytes, log.hasUnsent, log.copy().map(({ bytes }) => bytes[0])]).toEqual([65 * rest.length, false, rest]);
  log.rewind(0);
  const [out, expected] = [new BitSink(), new BitSink()];
  log.writeUnsent(out, 'call');
  expected.putSmall(rest.length);
  for (const n of rest) expected.put(n, 8);
  expect([log.unsentIds, out.toBytes()]).toEqual([rest, expected.toBytes()]);
});
