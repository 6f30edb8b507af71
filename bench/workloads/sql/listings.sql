create function parse_price(text) returns float8
    language python immutable as 'udfs.py', 'parse_price';
create function freshness(text) returns text
    language python immutable as 'udfs.py', 'freshness';

select city, fresh, count(*) as listings, avg(nightly) as mean_price
from (select city, parse_price(price) as nightly, freshness(last_review) as fresh from listings) priced
where nightly <= 150
group by city, fresh
order by city, fresh;
