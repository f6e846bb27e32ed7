/** Numbers as people read them. */

export function count(value: number): string {
  return Math.round(value).toLocaleString('en');
}

export function bytes(value: number): string {
  const [size, unit] = value >= 999_500 ? [value / 1e6, 'MB'] : value >= 999.5 ? [value / 1e3, 'kB'] : [value, 'B'];
  return `${size >= 100 ? Math.round(size) : Number(size.toFixed(1))} ${unit}`;
}

export function duration(ms: number): string {
  if (ms < 1000) return `${ms < 10 ? Number(ms.toFixed(1)) : Math.round(ms)} ms`;
  const seconds = Math.floor(ms / 1000);
  if (seconds < 60) return `${seconds} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function percent(share: number): string {
  return `${Number((100 * share).toFixed(1))}%`;
}
