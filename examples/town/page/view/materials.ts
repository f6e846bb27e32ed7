import { CustomBlending, OneFactor, ShaderMaterial, Vector2, ZeroFactor, type Texture } from 'three';

export const HAZE = 0xcfe6ee;
/** Scenery has faded wholly into the haze at this distance from the player. */
export const SIGHT = 85;
/** Where the sun throws the shadow of a point one metre up. */
export const SHADOW_SLANT = { x: 0.55, z: -0.4 } as const;

/** The ground is painted in this order, without depth, so its layers never flicker against each other. */
export const LAYER = { sky: -5, paving: -4, land: -3, tint: -2, scenery: -1 } as const;

/** Haze is measured from the player and not from the camera, to match the circle of entities a client holds. */
export const hazeCentre = new Vector2();

/** Colours stay in sRGB throughout: a conversion for each pixel is costly without a GPU. */
export function rgb(hex: number): [number, number, number] {
  return [(hex >> 16) / 255, ((hex >> 8) & 255) / 255, (hex & 255) / 255];
}

/** Declares `emit`, which lights and projects a vertex. Per-vertex light is exact for flat faces. */
export const VERTEX_PRELUDE = /* glsl */ `
  uniform vec2 hazeCentre;
  attribute vec4 paint;
  varying vec4 vPaint;
  varying vec2 vOffset;

  void emit(vec3 world, vec3 facing, vec4 colour) {
    vec3 sun = normalize(vec3(${-SHADOW_SLANT.x}, 1.0, ${-SHADOW_SLANT.z}));
    vec3 ambient = mix(vec3(0.58, 0.54, 0.58), vec3(0.74, 0.77, 0.84), facing.y * 0.5 + 0.5);
    vec3 light = ambient + vec3(0.46, 0.38, 0.22) * sqrt(max(dot(facing, sun), 0.0));
    // A vertex without a normal belongs to a decal: unlit, and behind everything solid.
    bool decal = dot(facing, facing) < 0.01;
    vPaint = vec4(decal ? colour.rgb : colour.rgb * light * 0.92, colour.a);
    vOffset = world.xz - hazeCentre;
    gl_Position = projectionMatrix * viewMatrix * vec4(world, 1.0);
    #ifndef GROUND
      // Stronger paint lies nearer, so that markers show over shadows.
      if (decal) gl_Position.z = gl_Position.w * (0.9999 - colour.a * 0.001);
    #endif
  }`;

const VERTEX = /* glsl */ `
  ${VERTEX_PRELUDE}
  void main() {
    emit((modelMatrix * vec4(position, 1.0)).xyz, mat3(modelMatrix) * normal, paint);
  }`;

const FRAGMENT = /* glsl */ `
  uniform vec2 hazeCentre;
  uniform sampler2D map;
  varying vec4 vPaint;
  varying vec2 vOffset;

  void main() {
    vec3 colour = vPaint.rgb;
    #ifdef TILED
      colour *= texture2D(map, (vOffset + hazeCentre) / 6.0).rgb;
    #endif
    float haze = clamp((dot(vOffset, vOffset) - 600.0) / ${SIGHT * SIGHT - 600}.0, 0.0, 1.0);
    gl_FragColor = vec4(mix(colour, vec3(${rgb(HAZE).join()}), haze * (2.0 - haze)), vPaint.a);
  }`;

export function createMaterial(vertexShader: string = VERTEX): ShaderMaterial {
  return new ShaderMaterial({
    vertexShader,
    fragmentShader: FRAGMENT,
    uniforms: { hazeCentre: { value: hazeCentre } },
    // Blending in the opaque pass lets a model carry its own shadow in one draw.
    blending: CustomBlending,
    blendSrcAlpha: ZeroFactor,
    blendDstAlpha: OneFactor,
  });
}

export function createTiledMaterial(map: Texture): ShaderMaterial {
  return new ShaderMaterial({
    vertexShader: VERTEX,
    fragmentShader: FRAGMENT,
    uniforms: { hazeCentre: { value: hazeCentre }, map: { value: map } },
    defines: { GROUND: true, TILED: true },
    depthTest: false,
  });
}

export const painted = createMaterial();

/** For meshes of decals alone, which are painted in the order they were built. */
export const groundPaint = createMaterial();
groundPaint.defines = { GROUND: true };
groundPaint.depthTest = false;
