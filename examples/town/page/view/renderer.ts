import { WebGLRenderer, type PerspectiveCamera, type Scene } from 'three';
import { HAZE } from './materials.js';

/** What a CPU can fill at a playable rate. */
const SOFTWARE_PIXELS = 960 * 540;

/** Draws at the canvas's size, with less detail where there is no GPU. */
export class Renderer {
  private readonly software = isSoftwareRendered();
  private readonly gl: WebGLRenderer;
  private width = 0;
  private height = 0;

  constructor(private readonly canvas: HTMLCanvasElement) {
    this.gl = new WebGLRenderer({ canvas, antialias: !this.software });
    this.gl.setClearColor(HAZE);
  }

  fit(lens: PerspectiveCamera): void {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (width * height === 0 || (width === this.width && height === this.height)) return;
    this.width = width;
    this.height = height;
    const ratio = this.software ? Math.min(1, Math.sqrt(SOFTWARE_PIXELS / (width * height))) : devicePixelRatio;
    this.gl.setDrawingBufferSize(width, height, Math.min(ratio, 2));
    lens.aspect = width / height;
    lens.updateProjectionMatrix();
  }

  draw(scene: Scene, lens: PerspectiveCamera): void {
    this.gl.render(scene, lens);
  }
}

/** Asks a spare context, because antialiasing cannot be changed once the real one exists. */
function isSoftwareRendered(): boolean {
  const gl = document.createElement('canvas').getContext('webgl2');
  const info = gl?.getExtension('WEBGL_debug_renderer_info');
  const name = gl && info ? String(gl.getParameter(info.UNMASKED_RENDERER_WEBGL)) : '';
  gl?.getExtension('WEBGL_lose_context')?.loseContext();
  return /swiftshader|llvmpipe|software|basic render/i.test(name);
}
