// node play.js JOBS.json: validates files, and poses them in three.js. See ../players.py for the jobs.
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { VRMLoaderPlugin } from "@pixiv/three-vrm";
import { createVRMAnimationClip, VRMAnimationLoaderPlugin } from "@pixiv/three-vrm-animation";
import validator from "gltf-validator";
import { AnimationMixer, LoopOnce, Texture, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

globalThis.ProgressEvent ??= class extends Event {};

const bytes = (file) => new Uint8Array(readFileSync(file));

function load(file, ...plugins) {
  // Node decodes no pictures, and the pose needs none.
  const loader = new GLTFLoader().register(() => ({ name: "no_pictures", loadTexture: async () => new Texture() }));
  for (const Plugin of plugins) loader.register((parser) => new Plugin(parser));
  return loader.parseAsync(bytes(file).buffer, "");
}

async function errors({ file }) {
  const externalResourceFunction = async (uri) => bytes(join(dirname(file), decodeURIComponent(uri)));
  const { issues } = await validator.validateBytes(bytes(file), { maxIssues: 0, externalResourceFunction });
  return issues.messages.filter(({ severity }) => severity === 0).map(({ code, pointer }) => `${code} ${pointer}`);
}

async function vertices({ file, clip, seconds, avatar, out }) {
  const gltf = await (avatar ? load(avatar, VRMLoaderPlugin) : load(file));
  const { vrm } = gltf.userData;
  const animation = avatar
    ? createVRMAnimationClip((await load(file, VRMAnimationLoaderPlugin)).userData.vrmAnimations[0], vrm)
    : gltf.animations.find(({ name }) => name === clip);
  const mixer = new AnimationMixer(gltf.scene);
  const action = mixer.clipAction(animation).setLoop(LoopOnce);
  action.clampWhenFinished = true;
  const numbers = [];
  const point = new Vector3();
  for (const second of seconds) {
    action.reset().play();
    mixer.setTime(second);
    vrm?.humanoid.update();
    gltf.scene.updateMatrixWorld(true);
    gltf.scene.traverse((mesh) => {
      if (!mesh.isMesh) return;
      const { index, attributes } = mesh.geometry;
      for (const vertex of index ? new Set(index.array) : Array(attributes.position.count).keys()) {
        numbers.push(...mesh.getVertexPosition(vertex, point).applyMatrix4(mesh.matrixWorld));
      }
    });
  }
  writeFileSync(out, new Float64Array(numbers));
}

for (const job of JSON.parse(readFileSync(process.argv[2]))) {
  if (job.seconds) await vertices(job);
  else writeFileSync(job.out, JSON.stringify(await errors(job)));
}
