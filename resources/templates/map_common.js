// What the map, the timeline and the list share.
"use strict";

const byId = (id) => document.getElementById(id);
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const whole = (number) => number.toLocaleString("en");
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
const distanceText = (metres) => (metres < 1000 ? `${metres} m` : `${whole(metres / 1000)} km`);

// Strings are appended as text nodes, so that no tweet is ever read as HTML.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

// The data gives each pair of numbers as its difference from the last.
function pairs(steps) {
  const found = [];
  for (let i = 0, a = 0, b = 0; i < steps.length; i += 2) found.push([(a += steps[i]), (b += steps[i + 1])]);
  return found;
}

// A cleared context that draws in CSS pixels, sharp on any screen.
function freshContext(canvas) {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}
