/* Small operations that several of the special functions need. */

INLINE number constant_of(scalar x, scalar y)
{
    return widened(pair_of(x, y));
}

INLINE number scaled(number a, real factor)
{
    return product(a, widened(pair_of(factor, 0)));
}

INLINE number square(number a)
{
    return product(a, a);
}

INLINE number times_i(number a)
{
    return mirrored(conjugate(a));
}

INLINE number conjugate_if(mask condition, number a)
{
    return number_if(condition, conjugate(a), a);
}

/* Drops the imaginary part that rounding has given to a real value. */
INLINE number real_if(mask condition, number a)
{
    return number_if(condition, real_part(a), a);
}

INLINE mask is_on_real_axis(number a)
{
    return (a.m.y == 0) | is_zero(a);
}

INLINE mask is_in_lower_half(number a)
{
    return (a.m.y < 0) & !is_zero(a);
}

INLINE mask is_within(pair z, scalar radius)
{
    return pair_norm(z) <= radius * radius;
}

INLINE pair pair_reciprocal(pair a)
{
    return pair_quotient(pair_of(1, 0), a);
}

INLINE pair pair_plus(pair a, real x)
{
    return pair_of(a.x + x, a.y);
}

/* e^(i pi x) */
INLINE number half_turns(real x)
{
    return rescaled(circular_pi(x), 0);
}

NOINLINE number called_exp(pair z)
{
    return exp_of(z);
}

NOINLINE pair called_log(number a)
{
    return log_of(a);
}

NOINLINE number called_sin_pi(pair z)
{
    return sin_pi(z);
}

NOINLINE number called_cos_pi(pair z)
{
    return conjugate(cosh_of(MATH(PI) * z.y, circular_pi(z.x)));
}

/* e^(i pi z) */
INLINE number exp_i_pi(pair z)
{
    return product(called_exp(pair_of(-MATH(PI) * z.y, 0)), half_turns(z.x));
}
