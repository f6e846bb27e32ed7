import { BackSide, CylinderGeometry, Mesh, ShaderMaterial } from 'three';
import { HAZE, LAYER, rgb } from './materials.js';

/** A cone over the camera that deepens from haze at the horizon to blue. */
export function createSky(): Mesh {
  const material = new ShaderMaterial({
    vertexShader: /* glsl */ `
      varying float vHeight;
      void main() {
        vHeight = position.y / 30.0;
        gl_Position = projectionMatrix * vec4(mat3(viewMatrix) * position, 1.0);
      }`,
    fragmentShader: /* glsl */ `
      varying float vHeight;
      void main() {
        gl_FragColor = vec4(mix(vec3(${rgb(HAZE).join()}), vec3(0.36, 0.64, 0.93), min(vHeight * 2.5, 1.0)), 1.0);
      }`,
    side: BackSide,
    depthTest: false,
  });
  const sky = new Mesh(new CylinderGeometry(0, 60, 30, 12, 1, true).translate(0, 15, 0), material);
  sky.frustumCulled = false;
  sky.renderOrder = LAYER.sky;
  return sky;
}
