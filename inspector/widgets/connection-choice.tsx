/** The connection that a view is about. The choice holds for every view. */
import { usePoll } from '../api.js';
import { useId } from '../route.js';

const MOST_LABEL = 32;

/** It is the room's first until another is chosen, and undefined if there is none. */
export function useConnection(room: string) {
  const { data: players } = usePoll('rooms.players', { room }, 1000);
  const [chosen, choose] = useId('connection');
  const connection = (players?.find(({ id }) => id === chosen) ?? players?.[0])?.id;
  const choice = connection !== undefined && (
    <select aria-label="Connection" value={connection} onChange={(event) => choose(Number(event.currentTarget.value))}>
      {players!.map(({ id, join }) => (
        <option key={id} value={id}>
          Connection {id} {join.length > MOST_LABEL ? `${join.slice(0, MOST_LABEL)}…` : join}
        </option>
      ))}
    </select>
  );
  return { connection, choice, isNobody: players?.length === 0 };
}
