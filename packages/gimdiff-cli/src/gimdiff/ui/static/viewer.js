// Draws a view from views.py with WebGL 2, and finds the part under the pointer.

import { OrbitCamera } from "./camera.js";
import {
  ATTRIBUTE_WIDTHS, FRAGMENT_SHADER, PASSES, SAMPLERS, TINT_COLUMNS, VERTEX_SHADER,
} from "./shaders.js";

// Both white and black surfaces contrast with this grey.
const BACKGROUND = [0.62, 0.64, 0.67, 1];
const MAX_CLICK_PIXELS = 4;
const WRAP_MODES = { clamp: "CLAMP_TO_EDGE", repeat: "REPEAT", mirror: "MIRRORED_REPEAT" };
const SRGB_SAMPLERS = ["albedoMap", "emissionMap", "tintMap"];

export class Viewer {
  /** Called with a part's index. `onHover` receives null over the background. */
  onHover = () => {};
  onPick = () => {};
  #gl;
  #program;
  #pickingFramebuffer;
  #mesh;
  #indexCount = 0;
  #tints = [];
  #explosion = 0;
  #hoveredIndex = null;
  #pointer = null;
  #isFrameRequested = false;
  #isStale = false;

  constructor(canvas) {
    this.canvas = canvas;
    this.camera = new OrbitCamera(canvas, () => this.#requestRedraw());
    this.#gl = canvas.getContext("webgl2", { alpha: false });
    this.isSupported = this.#gl !== null;
    if (!this.isSupported) return;
    new ResizeObserver(() => this.#requestRedraw()).observe(canvas);
    canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
    canvas.addEventListener("webglcontextrestored", () => {
      this.#program = undefined;
      if (this.#mesh) this.setMesh(...this.#mesh);
    });
    this.#connectPointer();
  }

  decodeTextures(view) {
    const options = { premultiplyAlpha: "none", colorSpaceConversion: "none" };
    return Promise.all(
      view.textures.map((png) => createImageBitmap(new Blob([Uint8Array.fromBase64(png)]), options)),
    );
  }

  setMesh(view, textures) {
    const gl = this.#gl;
    this.#mesh = [view, textures];
    if (gl.isContextLost()) return;
    if (!this.#program) this.#createResources();
    const indices = Uint8Array.fromBase64(view.faces);
    this.#indexCount = indices.length / 4;
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, indices, gl.STATIC_DRAW);
    gl.bufferData(gl.ARRAY_BUFFER, Uint8Array.fromBase64(view.vertices), gl.STATIC_DRAW);
    gl.uniform1i(this.#getUniform("hasNormalMap"), view.has_normal_map);
    for (const [unit, image] of textures.entries()) {
      this.#uploadTexture(unit, image.width, image.height, image);
      gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, view.is_nearest ? gl.NEAREST : gl.LINEAR);
      gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, gl[WRAP_MODES[view.wrap[0]]]);
      gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, gl[WRAP_MODES[view.wrap[1]]]);
    }
    this.#requestRedraw();
  }

  /** Four bytes for each part: an sRGB colour, and how much of it replaces the material. */
  setTints(tints) {
    if (tints.length === this.#tints.length && tints.every((x, i) => x === this.#tints[i])) return;
    this.#tints = tints;
    this.#requestRedraw();
  }

  setExplosion(amount) {
    this.#explosion = amount;
    this.#requestRedraw();
  }

  #connectPointer() {
    let press;
    this.canvas.addEventListener("pointerdown", (event) => (press = event));
    this.canvas.addEventListener("click", (event) => {
      const distance = Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY);
      const index = distance > MAX_CLICK_PIXELS ? null : this.#pickPart(event);
      if (index !== null) this.onPick(index);
    });
    this.canvas.addEventListener("pointermove", (event) => {
      if (event.buttons) return this.#setHovered(null);
      this.#pointer = { offsetX: event.offsetX, offsetY: event.offsetY };
      this.#requestFrame();
    });
    this.canvas.addEventListener("pointerleave", () => this.#setHovered(null));
  }

  #setHovered(index) {
    this.#pointer = null;
    if (index !== this.#hoveredIndex) this.onHover((this.#hoveredIndex = index));
  }

  /** Everything stays bound, as there is one program and one mesh. */
  #createResources() {
    const gl = this.#gl;
    const program = gl.createProgram();
    for (const [type, source] of [[gl.VERTEX_SHADER, VERTEX_SHADER], [gl.FRAGMENT_SHADER, FRAGMENT_SHADER]]) {
      const shader = gl.createShader(type);
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) throw new Error(gl.getShaderInfoLog(shader));
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(gl.getProgramInfoLog(program));
    gl.useProgram((this.#program = program));

    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    const strideBytes = 4 * ATTRIBUTE_WIDTHS.reduce((sum, width) => sum + width);
    let offsetBytes = 0;
    for (const [location, width] of ATTRIBUTE_WIDTHS.entries()) {
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, width, gl.FLOAT, false, strideBytes, offsetBytes);
      offsetBytes += 4 * width;
    }
    for (const [unit, name] of SAMPLERS.entries()) {
      gl.activeTexture(gl.TEXTURE0 + unit);
      gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
      gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
      gl.uniform1i(this.#getUniform(name), unit);
    }

    // Picking draws into this one pixel.
    const framebuffer = gl.createFramebuffer();
    gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
    for (const [attachment, format] of [[gl.COLOR_ATTACHMENT0, gl.RGBA8], [gl.DEPTH_ATTACHMENT, gl.DEPTH_COMPONENT24]]) {
      const buffer = gl.createRenderbuffer();
      gl.bindRenderbuffer(gl.RENDERBUFFER, buffer);
      gl.renderbufferStorage(gl.RENDERBUFFER, format, 1, 1);
      gl.framebufferRenderbuffer(gl.FRAMEBUFFER, attachment, gl.RENDERBUFFER, buffer);
    }
    this.#pickingFramebuffer = framebuffer;
    for (const capability of [gl.DEPTH_TEST, gl.CULL_FACE, gl.POLYGON_OFFSET_FILL]) gl.enable(capability);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
  }

  #getUniform(name) {
    return this.#gl.getUniformLocation(this.#program, name);
  }

  #uploadTexture(unit, width, height, pixels) {
    const gl = this.#gl;
    const format = SRGB_SAMPLERS.includes(SAMPLERS[unit]) ? gl.SRGB8_ALPHA8 : gl.RGBA8;
    gl.activeTexture(gl.TEXTURE0 + unit);
    gl.texImage2D(gl.TEXTURE_2D, 0, format, width, height, 0, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  }

  #requestRedraw() {
    this.#isStale = true;
    this.#requestFrame();
  }

  #requestFrame() {
    if (this.#isFrameRequested) return;
    this.#isFrameRequested = true;
    requestAnimationFrame(() => {
      if (this.#program && this.canvas.clientWidth > 0) {
        if (this.#pointer) this.#setHovered(this.#pickPart(this.#pointer));
        if (this.#isStale) this.#drawFrame();
      }
      this.#isFrameRequested = this.#isStale = false;
    });
  }

  #drawFrame() {
    const [gl, canvas] = [this.#gl, this.canvas];
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((length) =>
      Math.round(length * devicePixelRatio),
    );
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const rowCount = Math.floor(this.#tints.length / 4 / TINT_COLUMNS) + 1;
    const tints = new Uint8Array(4 * TINT_COLUMNS * rowCount);
    tints.set(this.#tints);
    this.#uploadTexture(SAMPLERS.indexOf("tintMap"), TINT_COLUMNS, rowCount, tints);
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.viewport(0, 0, width, height);
    this.#drawPasses(BACKGROUND, [PASSES.opaque, PASSES.blended]);
  }

  #pickPart({ offsetX, offsetY }) {
    const gl = this.#gl;
    const { clientWidth: width, clientHeight: height } = this.canvas;
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.#pickingFramebuffer);
    gl.viewport(-Math.round(offsetX), Math.round(offsetY) - height, width, height);
    this.#drawPasses([0, 0, 0, 0], [PASSES.picking]);
    const pixel = new Uint8Array(4);
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
    const label = pixel[0] | (pixel[1] << 8) | (pixel[2] << 16);
    return label === 0 ? null : label - 1;
  }

  #drawPasses(background, passes) {
    const gl = this.#gl;
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const scale = this.camera.zoom * Math.min(width, height);
    gl.uniformMatrix3fv(this.#getUniform("rotation"), false, this.camera.computeRotation());
    gl.uniform2f(this.#getUniform("scale"), scale / width, scale / height);
    gl.uniform2fv(this.#getUniform("pan"), this.camera.pan);
    gl.uniform1f(this.#getUniform("explosion"), this.#explosion);
    gl.depthMask(true);
    gl.clearColor(...background);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    for (const pass of passes) {
      gl.uniform1i(this.#getUniform("renderPass"), pass);
      gl.depthMask(pass !== PASSES.blended);
      if (pass === PASSES.blended) gl.enable(gl.BLEND);
      else gl.disable(gl.BLEND);
      // Back faces are drawn first and offset, so they lose to a coincident front face.
      for (const [culledSide, offset] of [[gl.FRONT, 1], [gl.BACK, 0]]) {
        gl.cullFace(culledSide);
        gl.polygonOffset(offset, 4 * offset);
        gl.drawElements(gl.TRIANGLES, this.#indexCount, gl.UNSIGNED_INT, 0);
      }
    }
  }
}
