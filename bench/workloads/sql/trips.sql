create function distance_km(float8, float8, float8, float8) returns float8
    language python immutable as 'udfs.py', 'distance_km';
create function day_part(timestamp) returns text
    language python immutable as 'udfs.py', 'day_part';

select zone, period, count(*) as trips, avg(km) as mean_km, sum(fare) as fares
from (select *, distance_km(from_lat, from_lon, to_lat, to_lon) as km, day_part(started) as period from trips) timed
    join zones using (zone_id)
where borough = 'Harbour' and payment = 'card' and passengers >= 4
group by zone, period
order by zone, period;
