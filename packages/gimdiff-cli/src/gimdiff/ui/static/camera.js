// An orbit camera. Only the user moves it, so it stays put when the mesh changes.

const RADIANS_PER_PIXEL = 0.008;
const KEY_PIXELS = { ArrowLeft: [-20, 0], ArrowRight: [20, 0], ArrowUp: [0, -20], ArrowDown: [0, 20] };
const KEY_ZOOM = { "+": 1.2, "=": 1.2, "-": 1 / 1.2 };
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

export class OrbitCamera {
  #onChange;

  constructor(canvas, onChange) {
    this.#onChange = onChange;
    this.resetPose();
    let previous;
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      previous = event;
    });
    canvas.addEventListener("pointermove", (event) => {
      if (!canvas.hasPointerCapture(event.pointerId)) return;
      const [x, y] = [event.clientX - previous.clientX, event.clientY - previous.clientY];
      previous = event;
      if (event.shiftKey || event.buttons > 1) {
        const scale = 2 / Math.min(canvas.clientWidth, canvas.clientHeight) / this.zoom;
        this.pan = [this.pan[0] + x * scale, this.pan[1] - y * scale];
        onChange();
      } else {
        this.#rotateBy(x, y);
      }
    });
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.#zoomBy(Math.exp(-0.0015 * event.deltaY));
    }, { passive: false });
    canvas.addEventListener("keydown", (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.key in KEY_PIXELS) this.#rotateBy(...KEY_PIXELS[event.key]);
      else if (event.key in KEY_ZOOM) this.#zoomBy(KEY_ZOOM[event.key]);
      else return;
      event.preventDefault();
    });
  }

  /** The direction of `gim_core.render`, which draws the thumbnails. */
  resetPose() {
    Object.assign(this, { azimuth: 0.61, elevation: 0.38, zoom: 1, pan: [0, 0] });
    this.#onChange();
  }

  /** The column-major 3×3 rotation from the mesh's axes to the camera's. */
  computeRotation() {
    const [sinA, cosA] = [Math.sin(this.azimuth), Math.cos(this.azimuth)];
    const [sinE, cosE] = [Math.sin(this.elevation), Math.cos(this.elevation)];
    return [cosA, -sinE * sinA, cosE * sinA, 0, cosE, sinE, -sinA, -sinE * cosA, cosE * cosA];
  }

  #rotateBy(xPixels, yPixels) {
    this.azimuth -= xPixels * RADIANS_PER_PIXEL;
    this.elevation = clamp(this.elevation + yPixels * RADIANS_PER_PIXEL, -Math.PI / 2, Math.PI / 2);
    this.#onChange();
  }

  #zoomBy(factor) {
    this.zoom = clamp(this.zoom * factor, 0.3, 40);
    this.#onChange();
  }
}
