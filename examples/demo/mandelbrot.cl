// A valley of the Mandelbrot set, coloured by how many steps each point takes to escape, up to `limit`.
// Rows through the set cost far more than the others, so equal shares of rows would not be equal work.

// The steps that `c` takes, as a smooth number; negative if it stays.
float escape_time(float2 c, int limit) {
    float2 z = 0;
    for (int step = 1; step <= limit; ++step) {
        z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
        const float square = z.x * z.x + z.y * z.y;
        if (square > 256) return step + 3 - log2(log2(square));
    }
    return -1;
}

// From night blue through white to amber, and round again.
float3 colour_of(float time) {
    if (time < 0) return (float3)(0.0f, 0.0f, 0.03f);
    const float3 phase = (float3)(0.0f, 0.55f, 1.15f);
    return 0.5f + 0.5f * cos(2.6f * log(time) + phase + 0.4f);
}

kernel void mandelbrot(global uchar4* pixels, int limit) {
    const size_t column = get_global_id(0), row = get_global_id(1);
    const float2 size = (float2)(get_global_size(0), get_global_size(1));
    const float2 centre = (float2)(-0.7453f, 0.1127f);
    const float height = 0.0075f;

    const float2 c = centre + ((float2)(column, row) - size / 2) * (height / size.y);
    const float3 colour = colour_of(escape_time(c, limit));
    pixels[row * get_global_size(0) + column] = convert_uchar4_sat_rte((float4)(colour, 1) * 255);
}
