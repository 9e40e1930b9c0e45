## The definition: a copy of the element, whose sides are odd, is stamped at every pixel.
function result = dilation(image, element)
  [height, width, channels] = size(image);
  padded = -Inf([[height, width] + size(element) - 1, channels]);
  [down, right] = find(element);
  for k = 1:numel(down)
    ys = down(k) + (0:height - 1);
    xs = right(k) + (0:width - 1);
    padded(ys, xs, :) = max(padded(ys, xs, :), double(image));
  endfor
  reach = (size(element) - 1) / 2;
  result = cast(padded(reach(1) + (1:height), reach(2) + (1:width), :), class(image));
endfunction
