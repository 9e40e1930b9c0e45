## A random image of a class. Doubles hold values that singles hold too.
function image = noise(type, varargin)
  image = rand(varargin{:}, "single");
  if strcmp(type, "logical")
    image = image > 0.9;
  elseif strncmp(type, "uint", 4)
    image = cast(image * double(intmax(type)), type);
  else
    image = cast(image - 0.5, type);
  endif
endfunction
