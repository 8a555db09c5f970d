// Draws nothing. Bevy has no mesh that only lights see, so a camera gets this for the shadow's strands.

@vertex
fn vertex() -> @builtin(position) vec4f {
    return vec4(2.0, 2.0, 2.0, 1.0);
}

@fragment
fn fragment() -> @location(0) vec4f {
    return vec4(0.0);
}
