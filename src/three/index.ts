/** Shows a client's world in a three.js scene. */
export { bindScene, type ModelOptions, type SceneBinding, type SceneOptions } from './scene.js';
