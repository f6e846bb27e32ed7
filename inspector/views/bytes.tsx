/** What one connection's bytes are spent on, by component and field, over time. */
import { useMemo, useState } from 'preact/hooks';
import { type Answer, usePoll } from '../api.js';
import { bytes, percent } from '../format.js';
import { GREY, Palette } from '../palette.js';
import { Chart } from '../widgets/chart.js';
import { useConnection } from '../widgets/connection-choice.js';
import { Empty, Panel } from '../widgets/panel.js';
import { Swatch } from '../widgets/swatch.js';
import type { ViewProps } from './view.js';

interface Line {
  readonly name: string;
  readonly values: readonly number[];
  readonly total: number;
  readonly parts: readonly Line[];
}

/** The rest are drawn as one. */
const MOST_DRAWN = 8;

const rate = (value: number): string => `${bytes(value)}/s`;
const largestFirst = (lines: Line[]): Line[] => lines.sort((a, b) => b.total - a.total);

function lineOf(name: string, values: readonly number[], parts: readonly Line[] = []): Line {
  return { name, values, parts, total: values.reduce((sum, value) => sum + value, 0) };
}

function sumOf(name: string, parts: Line[]): Line {
  const values = Array.from(parts[0]?.values ?? [], (_, i) => parts.reduce((sum, part) => sum + part.values[i], 0));
  return lineOf(name, values, largestFirst(parts));
}

function linesOf({ series }: Answer<'twin.bytes'>): Line {
  const partsOf = (group: string): Line[] =>
    series.filter((one) => one.group === group).map((one) => lineOf(one.name, one.bytes));
  const groups = [...new Set(series.map(({ group }) => group))].map((group) => sumOf(group, partsOf(group)));
  return sumOf('Total', groups);
}

function Breakdown({ data }: { data: Answer<'twin.bytes'> }) {
  const [focus, setFocus] = useState<string>();
  const [point, setPoint] = useState<number>();
  const palette = useMemo(() => new Palette(), [focus]);
  const all = useMemo(() => linesOf(data), [data]);
  const drawn = all.parts.find(({ name }) => name === focus) ?? all;
  const colorOf = (line: Line): string => (drawn.parts.indexOf(line) < MOST_DRAWN ? palette.of(line.name) : GREY);
  const series = useMemo(() => {
    const rest = drawn.parts.slice(MOST_DRAWN);
    const own = drawn.parts.slice(0, MOST_DRAWN).map((line) => ({ color: colorOf(line), values: line.values }));
    return rest.length > 0 ? [...own, { color: GREY, values: sumOf('', rest).values }] : own;
  }, [drawn]);
  const at = Math.min(point ?? Infinity, data.seconds - 1);
  const barOf = (line: Line, group: Line): string => {
    const charted = [line, group].find((one) => drawn.parts.includes(one));
    return charted ? colorOf(charted) : GREY;
  };
  const row = (line: Line, group: Line | undefined) => (
    <tr
      key={`${group?.name}.${line.name}`}
      class={`choice ${group && group !== line ? 'part' : 'group'} ${line === drawn && group ? 'selected' : ''}`}
      onClick={() => setFocus(group === drawn && line === group ? undefined : group?.name)}
    >
      <td>
        <Swatch color={drawn.parts.includes(line) ? colorOf(line) : 'none'} />
        {line.name}
      </td>
      <td class="rest">
        {group && <i class="bar" style={{ width: percent(line.total / all.total), background: barOf(line, group) }} />}
      </td>
      <td class="num">{percent(line.total / all.total)}</td>
      <td class="num">{rate(line.values[at])}</td>
      <td class="num">{rate(line.total / data.seconds)}</td>
      <td class="num">{rate(Math.max(...line.values))}</td>
    </tr>
  );
  return (
    <div class="breakdown">
      <Chart series={series} format={rate} onPoint={setPoint} />
      <div>
        <table>
          <thead>
            <tr>
              <th>Component and field</th>
              <th class="rest">Choose a component to chart its fields</th>
              <th class="num">Share</th>
              <th class="num figure">{at === data.seconds - 1 ? 'Last second' : `${data.seconds - 1 - at} s ago`}</th>
              <th class="num figure">Mean</th>
              <th class="num figure">Peak</th>
            </tr>
          </thead>
          <tbody>
            {row(all, undefined)}
            {all.parts.flatMap((group) => [group, ...group.parts].map((line) => row(line, group)))}
          </tbody>
        </table>
      </div>
    </div>
  );
}

export function BytesView({ room }: ViewProps) {
  const { connection, choice, isNobody } = useConnection(room!.id);
  const { data, error } = usePoll('twin.bytes', connection === undefined ? undefined : { room: room!.id, connection });
  return (
    <Panel title="Bytes to the client" actions={choice} flush>
      {data && data.series.length > 0 ? (
        <Breakdown key={connection} data={data} />
      ) : (
        <Empty>{error ?? (isNobody ? 'No client is connected, so nothing is sent.' : 'Measuring…')}</Empty>
      )}
    </Panel>
  );
}
