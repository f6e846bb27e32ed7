/** Series over the last seconds, stacked. */
import 'uplot/dist/uPlot.min.css';
import { useLayoutEffect, useRef } from 'preact/hooks';
import Plot from 'uplot';
import { themeColor } from '../palette.js';

export interface Series {
  readonly color: string;
  /** One for each second, oldest first. */
  readonly values: readonly number[];
}

interface Props {
  readonly series: readonly Series[];
  readonly format: (value: number) => string;
  /** Told the index of the value under the pointer. */
  readonly onPoint: (index: number | undefined) => void;
}

const LEAST_SECONDS = 30;

/** The tallest comes first, so that each is painted over the one that contains it. */
function stacked(series: readonly Series[]): Plot.AlignedData {
  const times = Array.from(series[0]?.values ?? [], (_, i) => i + 1 - series[0].values.length);
  let sums = times.map(() => 0);
  return [times, ...series.map(({ values }) => (sums = sums.map((sum, i) => sum + values[i]))).reverse()];
}

export function Chart({ series, format, onPoint }: Props) {
  const box = useRef<HTMLDivElement>(null);
  const plot = useRef<Plot>(null);
  useLayoutEffect(() => {
    const element = box.current!;
    const size = () => ({ width: element.clientWidth, height: element.clientHeight });
    const line = { stroke: () => themeColor('line'), width: 1 };
    const axis = { stroke: () => themeColor('muted'), font: '11px system-ui, sans-serif', grid: line, ticks: line };
    const options: Plot.Options = {
      ...size(),
      legend: { show: false },
      padding: [12, 20, 0, 0],
      cursor: { y: false, points: { show: false }, drag: { x: false, y: false } },
      scales: {
        x: { time: false, range: (_, min) => [Math.min(min ?? 0, -LEAST_SECONDS), 0] },
        y: { range: (_, __, max) => [0, 1.1 * Math.max(max ?? 0, 10)] },
      },
      axes: [
        { ...axis, size: 32, values: (_, ticks) => ticks.map((tick) => (tick === 0 ? 'now' : `${tick} s`)) },
        { ...axis, size: 76, values: (_, ticks) => ticks.map(format) },
      ],
      series: [{}, ...series.map(({ color }) => ({ fill: color, width: 0, points: { show: false } })).reverse()],
      hooks: { setCursor: [({ cursor }) => onPoint(cursor.idx ?? undefined)] },
    };
    const made = (plot.current = new Plot(options, stacked(series), element));
    const observer = new ResizeObserver(() => made.setSize(size()));
    observer.observe(element);
    return () => {
      observer.disconnect();
      made.destroy();
    };
  }, [series.map(({ color }) => color).join()]);
  useLayoutEffect(() => plot.current!.setData(stacked(series)), [series]);
  return <div class="chart" ref={box} />;
}
