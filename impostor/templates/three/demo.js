// Ten thousand walkers, in rings that turn against each other.

import * as THREE from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { ImpostorAtlas } from './impostor/atlas.js';
import { ImpostorCrowd } from './impostor/crowd.js';

const WALKERS = 10_000;
const SKY = 0xb4c8dc;

const atlas = await ImpostorAtlas.load('figure');
const crowd = new ImpostorCrowd(atlas, WALKERS);
crowd.castShadow = true;
crowd.receiveShadow = true;

// Every length is a multiple of this, so that the scene suits a mouse as well as a giant.
const spacing = 1.4 * atlas.radius;
const walkers = formRings();
const extent = walkers.at(-1).radius;

const scene = new THREE.Scene();
scene.background = new THREE.Color(SKY);
scene.fog = new THREE.Fog(SKY, extent, 5 * extent);
scene.add(crowd, makeGround(), makeSun(), new THREE.HemisphereLight(SKY, 0x80796a, 1.8));

const renderer = new THREE.WebGLRenderer({ antialias: true });
renderer.shadowMap.enabled = true;
document.body.append(renderer.domElement);
document.querySelector('#caption').textContent = `${atlas.figure} × ${WALKERS}. Drag to orbit, and scroll to zoom.`;

const camera = new THREE.PerspectiveCamera(40, 1, spacing / 4, 10 * extent);
camera.position.set(0, 6 * spacing, extent + 8 * spacing);
const controls = new OrbitControls(camera, renderer.domElement);
controls.target.set(0, 0, extent - 14 * spacing);
controls.maxPolarAngle = Math.PI / 2.05;
controls.update();

addEventListener('resize', fitWindow);
fitWindow();

const timer = new THREE.Timer();
renderer.setAnimationLoop(() => {
  const seconds = timer.update().getDelta();
  walk(seconds);
  crowd.update(seconds);
  renderer.render(scene, camera);
});

/** Fills rings from the centre outwards. Each has its own clip and pace. */
function formRings() {
  const gaits = atlas.clips.filter((clip) => clip.loops && clip.stride > 0);
  const clips = gaits.length > 0 ? gaits : atlas.clips;
  const walkers = [];

  for (let ring = 3; walkers.length < WALKERS; ring++) {
    const places = Math.min(Math.floor(2 * Math.PI * ring), WALKERS - walkers.length);
    const clip = clips[ring % clips.length];
    const rate = THREE.MathUtils.randFloat(0.85, 1.15);
    // At this speed the feet do not slide.
    const speed = clip.stride > 0 ? rate * clip.stride / clip.seconds : 0;
    const direction = ring % 2 === 0 ? 1 : -1;
    // A clip may travel backwards or sideways, so the figure turns until that is along the ring.
    const yaw = direction * Math.PI / 2 - THREE.MathUtils.degToRad(clip.heading);

    for (let place = 0; place < places; place++) {
      crowd.play(walkers.length, clip.name, { rate, phase: Math.random() });
      const radius = (ring + THREE.MathUtils.randFloatSpread(0.5)) * spacing;
      const angle = ring + 2 * Math.PI * (place + THREE.MathUtils.randFloatSpread(0.4)) / places;
      walkers.push({ radius, angle, direction, yaw, speed });
    }
  }
  return walkers;
}

function walk(seconds) {
  const matrix = new THREE.Matrix4();
  walkers.forEach((walker, index) => {
    walker.angle += walker.direction * walker.speed * seconds / walker.radius;
    matrix.makeRotationY(walker.angle + walker.yaw);
    matrix.setPosition(walker.radius * Math.sin(walker.angle), 0, walker.radius * Math.cos(walker.angle));
    crowd.setMatrixAt(index, matrix);
  });
  crowd.instanceMatrix.needsUpdate = true;
}

function makeGround() {
  const disc = new THREE.CircleGeometry(6 * extent, 64).rotateX(-Math.PI / 2);
  const ground = new THREE.Mesh(disc, new THREE.MeshLambertMaterial({ color: 0x8c9470 }));
  ground.receiveShadow = true;
  return ground;
}

function makeSun() {
  const sun = new THREE.DirectionalLight(0xfff2dc, 2.6);
  sun.position.set(-1, 1.3, 0.9).setLength(2 * extent);
  sun.castShadow = true;
  sun.shadow.mapSize.set(4096, 4096);
  sun.shadow.normalBias = spacing / 30;
  const reach = extent + spacing;
  Object.assign(sun.shadow.camera, { left: -reach, right: reach, bottom: -reach, top: reach, near: 0, far: 4 * reach });
  return sun;
}

function fitWindow() {
  renderer.setPixelRatio(devicePixelRatio);
  renderer.setSize(innerWidth, innerHeight);
  camera.aspect = innerWidth / innerHeight;
  camera.updateProjectionMatrix();
}
