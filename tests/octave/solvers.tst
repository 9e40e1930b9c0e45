## The solvers, against sparse matrices and backslash. The sides differ, so that no swap can hide.

%!function matrix = shift(count, offset, boundary)
%!  to = (1:count) + offset;
%!  if strcmp(boundary, "neumann")
%!    to = max(to, 1 - to);
%!    to = min(to, 2 * count + 1 - to);
%!  endif
%!  inside = to >= 1 & to <= count;
%!  matrix = sparse(find(inside), to(inside), 1, count, count);
%!endfunction

%!function matrix = operator(stencil, sides, boundary)
%!  matrix = sparse(prod(sides), prod(sides));
%!  centre = (size(stencil) + 1) / 2;
%!  for k = find(stencil(:))'
%!    [y, x] = ind2sub(size(stencil), k);
%!    matrix += stencil(k) * kron(shift(sides(2), x - centre(2), boundary),
%!                                shift(sides(1), y - centre(1), boundary));
%!  endfor
%!endfunction

%!function assert_near(image, column, tolerance)
%!  assert(norm(double(image(:)) - column) / norm(column), 0, tolerance);
%!endfunction

%!function result = has_f64()
%!  result = gpuimg("device").f64;
%!endfunction

%!shared b, screened, skewed, conduction
%! b = rand(23, 37);
%! screened = [0 -1 0; -3 8.1 -3; 0 -1 0];
%! skewed = [0 -1 0.5; -2 9 -0.25; 0 -3 0];
%! conduction = [-1 -1 -1; -1 8 -1; -1 -1 -1] / 3;

%!test # a stencil lies on the image as it is written
%! for boundary = {"neumann", "dirichlet"}
%!   product = gpuimg("solve", b, "stencil", skewed, "boundary", boundary{1}, "apply");
%!   assert_near(product, operator(skewed, size(b), boundary{1}) * b(:), 1e-6);
%! endfor

%!test # every solver reaches the default tolerance
%! exact = operator(screened, size(b), "neumann") \ b(:);
%! for solver = {"auto", "jacobi", "gauss-seidel", "cg", "multigrid"}
%!   [x, figures] = gpuimg("solve", b, "stencil", screened, "solver", solver{1});
%!   assert_near(x, exact, 1e-4);
%!   assert(figures.iterations > 0);
%! endfor

%!testif ; has_f64() # doubles keep their precision, as matrices and as handles
%! for stencil = {screened, skewed}
%!   options = {"stencil", stencil{1}, "boundary", "dirichlet", "precision", "f64", "tol", 1e-12};
%!   x = gpuimg("solve", b, options{:});
%!   assert_near(x, operator(stencil{1}, size(b), "dirichlet") \ b(:), 1e-11);
%!   assert(gather(gpuimg("solve", gpuimg_array(b), options{:})), x);
%! endfor

%!test # the solution for integers is single
%! assert(class(gpuimg("solve", uint8(255 * b), "stencil", screened)), "single");

%!test # each frame of heat is one more implicit step, and stays so on the device
%! step = speye(numel(b)) + 2 * operator(conduction, size(b), "neumann");
%! frames = gpuimg("heat", gpuimg_array(b), "time", 6, "steps", 3, "frames", 3);
%! assert(size(frames), [1 3]);
%! exact = b(:);
%! for frame = frames
%!   exact = step \ exact;
%!   assert_near(gather(frame{1}), exact, 1e-4);
%! endfor

%!test # the steady state around fixed pixels
%! fixed = noise("logical", size(b));
%! flow = operator(conduction, size(b), "neumann");
%! exact = b(:);
%! exact(! fixed) = -flow(! fixed, ! fixed) \ (flow(! fixed, fixed) * b(fixed));
%! assert_near(gpuimg("heat", b, "steady", "fixed", fixed), exact, 1e-4);

%!test # with a depth of float, integers are not rounded on the way
%! image = uint8(255 * b);
%! step = speye(numel(b)) + 2 * operator(conduction, size(b), "neumann");
%! result = gpuimg("heat", image, "steps", 1, "depth", "float");
%! assert_near(result, step \ double(image(:)) / 255, 1e-4);

%!test # denoise finds the noise, and removes most of it
%! randn("state", 1);
%! clean = repmat(60 + 120 * ((1:90) > 40), 70, 1);
%! [result, figures] = gpuimg("denoise", clean + 10 * randn(size(clean)));
%! assert(figures.noise, 10, 0.7);
%! assert(std(result(:) - clean(:)) < 2.5);

%!test # failures
%! assert_refused("no_result", "residual", "solve", b, "stencil", screened, "solver", "jacobi",
%!                "max-iterations", 2);
%! assert_refused("input", "infinite", "heat", [1 Inf]);
%! assert_refused("input", "must match", "heat", b, "source", b');
