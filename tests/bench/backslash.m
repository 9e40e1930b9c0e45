## For each side, prints it and three times in ms: of a whole call of gpuimg, of the same call on a
## handle, and of Octave's backslash on the same system, not counting the building of its matrix.

function backslash (sides, mu, tolerance, device)
  gpuimg ("device", device);
  options = {"method", "tikhonov", "blur", "approx", "mu", mu, "tol", tolerance};
  for n = sides
    image = rand (n);
    second = spdiags (ones (n, 1) * [-1 2 -1], -1:1, n, n);
    second([1, end]) = 1;
    roughness = kron (second, speye (n)) + kron (speye (n), second);
    blur = speye (n^2) - roughness / 8;
    matrix = blur + mu * n^2 * roughness;
    b = blur * image(:);

    [theirs, exact] = timed (@() matrix \ b, 1 + 2 * (n < 1000));
    [whole, ours] = timed (@() gpuimg ("denoise", image, options{:}), 15);
    assert (norm (ours(:) - exact) <= tolerance * norm (exact));
    handle = gpuimg_array (single (image));
    printf ("%d %g %g %g\n", n, whole, timed (@() gpuimg ("denoise", handle, options{:}), 15), theirs);
  endfor
endfunction

function [ms, result] = timed (work, runs)
  times = zeros (1, runs);
  for run = 1:runs
    start = tic ();
    result = work ();
    times(run) = toc (start);
  endfor
  ms = 1000 * median (times);
endfunction
