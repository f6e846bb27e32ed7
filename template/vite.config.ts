/** For the page, the server and the tests. Keep it even while empty: Vitest would take the config of a folder above. */
import { defineConfig } from 'vite';

export default defineConfig({});
