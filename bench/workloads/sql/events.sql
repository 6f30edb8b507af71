create function basket_total(text) returns float8
    language python immutable as 'udfs.py', 'basket_total';
create function platform_of(text) returns text
    language python immutable as 'udfs.py', 'platform_of';

select event_id, account_id, plan, kind, platform, total
from (select *, basket_total(payload) as total, platform_of(payload) as platform from events) priced
    join accounts using (account_id)
where kind = 'refund' or (kind = 'purchase' and plan <> 'free' and total > 100)
order by event_id;
