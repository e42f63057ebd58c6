// Draws the test's scenes with an export's own classes, then runs its demo, and posts the pictures.

const post = (path, body) => fetch(path, { method: 'POST', body });
const capture = (canvas) => new Promise((resolve) => canvas.toBlob(resolve));

console.error = console.warn = (...words) => post('complaint', words.join(' '));
addEventListener('error', (event) => console.error(event.error?.stack ?? event.message));
addEventListener('unhandledrejection', (event) => console.error(event.reason?.stack));

const THREE = await import('three');
const { ImpostorAtlas } = await import('./impostor/atlas.js');
const { ImpostorCrowd } = await import('./impostor/crowd.js');
const atlas = await ImpostorAtlas.load('figure');
const { orthographic, perspective } = await (await fetch('lineups.json')).json();
const srgb = (bytes) => new THREE.Color(`rgb(${bytes})`);

const renderer = new THREE.WebGLRenderer();
await post('orthographic', await drawLineup(renderer, orthographic));
await post('perspective', await drawLineup(renderer, perspective));
await post('perspective-logarithmic-depth', await drawLineup(new THREE.WebGLRenderer({ logarithmicDepthBuffer: true }), perspective));

renderer.shadowMap.enabled = true;
const lights = {
  directional: new THREE.DirectionalLight(0xffffff, 3),
  point: new THREE.PointLight(0xffffff, 3, 0, 0),
  spot: new THREE.SpotLight(0xffffff, 3, 0, 1, 0, 0),
};
for (const [name, light] of Object.entries(lights)) {
  await drawShadows(name, light);
}

// The demo gets two frames, half a second apart by its own clock.
const frames = [];
let now = performance.now();
window.requestAnimationFrame = (callback) => frames.push(callback);
performance.now = () => now;
await import('./demo.js');
for (const name of ['demo-first', 'demo-later']) {
  now += 500;
  frames.splice(0).forEach((callback) => callback(now));
  await post(name, await capture(document.querySelector('canvas')));
}
await post('caption', document.querySelector('#caption').textContent);
await post('done');

function drawLineup(renderer, lineup) {
  const crowd = new ImpostorCrowd(atlas, lineup.figures.length);
  crowd.update(100);
  lineup.figures.forEach(({ matrix, clip, phase, rate }, index) => {
    crowd.setMatrixAt(index, new THREE.Matrix4().fromArray(matrix));
    crowd.play(index, clip, { phase, rate });
    lineup.colours.forEach((bytes, region) => crowd.setRegionColorAt(index, region, srgb(bytes)));
  });
  crowd.update(lineup.seconds);

  const scene = new THREE.Scene();
  scene.background = srgb(lineup.backdrop);
  const sun = new THREE.DirectionalLight(0xffffff, lineup.sun * Math.PI);
  sun.position.set(...lineup.to_sun);
  scene.add(crowd, sun, new THREE.AmbientLight(0xffffff, lineup.ambient * Math.PI));
  for (const matrix of lineup.walls) {
    const wall = new THREE.Mesh(new THREE.PlaneGeometry(), new THREE.MeshBasicMaterial({ color: scene.background }));
    wall.applyMatrix4(new THREE.Matrix4().fromArray(matrix));
    scene.add(wall);
  }

  const [width, height] = lineup.metres;
  const camera = lineup.perspective
    ? new THREE.PerspectiveCamera(lineup.fov_degrees, width / height, 1, 100)
    : new THREE.OrthographicCamera(-width / 2, width / 2, height / 2, -height / 2, 1, 100);
  camera.position.z = lineup.camera_metres;
  renderer.setSize(...lineup.size);
  renderer.render(scene, camera);
  return capture(renderer.domElement);
}

/** Posts one figure on a floor, before and after it casts a shadow. */
async function drawShadows(name, light) {
  const crowd = new ImpostorCrowd(atlas, 1);
  const floor = new THREE.Mesh(new THREE.PlaneGeometry(20, 20).rotateX(-Math.PI / 2), new THREE.MeshLambertMaterial());
  crowd.receiveShadow = true;
  floor.receiveShadow = true;
  light.castShadow = true;
  light.position.set(-3, 5, 3);
  const scene = new THREE.Scene().add(crowd, floor, light);

  const camera = new THREE.PerspectiveCamera(35);
  camera.position.set(0.5, 3, 3);
  camera.lookAt(0.5, 0.6, 0);
  renderer.setSize(256, 256);
  for (const state of ['plain', 'shadowed']) {
    crowd.castShadow = state === 'shadowed';
    renderer.render(scene, camera);
    await post(`${name}-${state}`, await capture(renderer.domElement));
  }
}
