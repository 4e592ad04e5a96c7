// glTF's metallic-roughness maps under white lights that move with the camera.

export const TINT_COLUMNS = 1024;
export const PASSES = { opaque: 0, blended: 1, picking: 2 };
export const SAMPLERS = ["albedoMap", "ormMap", "emissionMap", "normalMap", "tintMap"];
/** The floats of each attribute, in the order of views.py. */
export const ATTRIBUTE_WIDTHS = [3, 3, 2, 4, 3, 1];

export const VERTEX_SHADER = `#version 300 es
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 3) in vec4 colour;
layout(location = 4) in vec3 offset;
layout(location = 5) in float part;
uniform mat3 rotation;
uniform vec2 scale, pan;
uniform float explosion;
out vec3 viewPosition, viewNormal;
out vec2 texturePoint;
out vec4 vertexColour;
flat out int partIndex;
const float DISTANCE = 4.5, NEAR = 2.0, FAR = 7.0;

void main() {
  // Shrinking keeps the exploded parts in the frame.
  vec3 point = rotation * (position + explosion * offset) / (1.0 + 0.7 * explosion);
  viewPosition = point + vec3(pan, -DISTANCE);
  viewNormal = rotation * normal;
  texturePoint = uv;
  vertexColour = colour;
  partIndex = int(part);
  float depth = -viewPosition.z;
  float clipDepth = (depth * (FAR + NEAR) - 2.0 * FAR * NEAR) / (FAR - NEAR);
  gl_Position = vec4(0.9 * DISTANCE * scale * viewPosition.xy, clipDepth, depth);
}`;

export const FRAGMENT_SHADER = `#version 300 es
precision highp float;
precision highp int;
uniform sampler2D ${SAMPLERS.join(", ")};
uniform int renderPass;
uniform bool hasNormalMap;
in vec3 viewPosition, viewNormal;
in vec2 texturePoint;
in vec4 vertexColour;
flat in int partIndex;
out vec4 fragment;
const vec3 KEY_LIGHT = normalize(vec3(-0.4, 0.65, 0.65));

vec3 computeNormal() {
  vec3 normal = normalize(viewNormal);
  if (hasNormalMap) {
    vec2 uvX = dFdx(texturePoint), uvY = dFdy(texturePoint);
    vec3 alongU = (dFdx(viewPosition) * uvY.y - dFdy(viewPosition) * uvX.y);
    vec3 alongV = (dFdy(viewPosition) * uvX.x - dFdx(viewPosition) * uvY.x);
    float determinant = uvX.x * uvY.y - uvX.y * uvY.x;
    vec3 texel = 2.0 * texture(normalMap, texturePoint).xyz - 1.0;
    if (determinant != 0.0) {
      // The map's +Y is up the image, against v.
      vec3 tilt = texel.x * normalize(alongU / determinant) - texel.y * normalize(alongV / determinant);
      normal = normalize(tilt + texel.z * normal);
    }
  }
  return gl_FrontFacing ? normal : -normal;
}

void main() {
  if (renderPass == ${PASSES.picking}) {
    fragment = vec4(((ivec3(partIndex + 1) >> ivec3(0, 8, 16)) & 255), 255) / 255.0;
    return;
  }
  vec4 tint = texelFetch(tintMap, ivec2(partIndex % ${TINT_COLUMNS}, partIndex / ${TINT_COLUMNS}), 0);
  vec4 albedo = mix(texture(albedoMap, texturePoint) * vertexColour, vec4(tint.rgb, 1), tint.a);
  vec3 orm = mix(texture(ormMap, texturePoint).rgb, vec3(1, 0.8, 0), tint.a);
  vec3 emission = texture(emissionMap, texturePoint).rgb * (1.0 - tint.a);
  vec3 normal = computeNormal();
  if ((albedo.a > 0.98) != (renderPass == ${PASSES.opaque})) discard;

  float roughness = orm.g, metalness = orm.b;
  vec3 reflection = reflect(normalize(viewPosition), normal);
  float diffuse = orm.r * (0.3 + 0.1 * normal.y) + 0.62 * max(dot(normal, KEY_LIGHT), 0.0);
  float sky = 0.22 + 0.7 * smoothstep(-0.3 - roughness, 0.3 + roughness, reflection.y + 0.3 * reflection.z);
  float highlight = pow(max(dot(reflection, KEY_LIGHT), 0.0), mix(90.0, 3.0, roughness)) * (1.0 - roughness);
  vec3 dielectric = albedo.rgb * diffuse + 0.02 * sky + 0.25 * highlight * (1.0 - roughness);
  vec3 colour = mix(dielectric, albedo.rgb * (orm.r * sky + highlight), metalness) + emission;
  fragment = vec4(pow(colour, vec3(1.0 / 2.2)), albedo.a);
}`;
