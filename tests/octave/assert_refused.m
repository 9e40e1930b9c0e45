## Fails unless gpuimg, given these arguments, raises gpuimg:KIND with a message that holds `words`.
function assert_refused(kind, words, varargin)
  try
    gpuimg(varargin{:});
  catch failure
    assert(failure.identifier, ["gpuimg:", kind]);
    assert(! isempty(strfind(failure.message, words)), "the message is: %s", failure.message);
    return;
  end_try_catch
  error("the call was not refused");
endfunction
